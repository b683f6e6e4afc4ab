-- On a column of the demo: hovers, completes, finds references, shows the compiled SQL, renames it and saves.

local function wait_until(what, condition)
  assert(vim.wait(120000, condition, 20), "gave up waiting for " .. what)
end

local function ask(method, more)
  local client = vim.lsp.get_clients()[1]
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, client.offset_encoding), more or {})
  return client:request_sync(method, params, 120000, 0).result
end

vim.cmd.edit(arg[1])
wait_until("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.fn.search([[orders\.\zstotal]])
local seen = {
  hover = ask("textDocument/hover").contents.value,
  completions = #ask("textDocument/completion"),
  definition = vim.fs.basename(ask("textDocument/definition")[1].uri),
  symbols = #ask("textDocument/documentSymbol"),
}

vim.lsp.buf.references(nil, { on_list = function(list) seen.references = #list.items end })
wait_until("references", function() return seen.references end)

local model = vim.api.nvim_get_current_win()
vim.cmd.CompiledSql()
wait_until("the compiled SQL", function() return #vim.api.nvim_list_wins() == 2 end)
seen.compiled = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
vim.api.nvim_set_current_win(model)

vim.lsp.buf.rename("gross")
wait_until("the rename", function() return vim.bo.modified end)
vim.cmd("silent wall")
io.stdout:write(vim.json.encode(seen))
