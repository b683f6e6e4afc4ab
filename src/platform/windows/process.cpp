#include "platform/process.h"

#include <algorithm>
#include <array>
#include <future>

#include "platform/command_line.h"
#include "platform/environment.h"
#include "platform/file_system.h"
#include "platform/native_path.h"
#include "platform/windows/system.h"

namespace pipelint::platform {
namespace {

void open_pipe(File& reader, File& writer) {
  constexpr DWORD kBufferBytes = 65536;
  std::array<HANDLE, 2> ends{};
  if (CreatePipe(&ends[0], &ends[1], nullptr, kBufferBytes) == 0)
    throw std::system_error(last_error(), "cannot open a pipe");
  reader = own(ends[0]);
  writer = own(ends[1]);
}

// Windows itself would look in the current folder first, and run a git.exe that a repository brings.
std::wstring find_program(const std::string& name) {
  std::string folders = environment_variable("PATH").value_or("");
  std::erase(folders, '"');
  for (size_t start = 0; start < folders.size();) {
    const size_t end = std::min(folders.find(';', start), folders.size());
    const std::string folder = from_native(folders.substr(start, end - start));
    const std::string path = folder + "/" + name + ".exe";
    if (folder.starts_with('/') && status_of(path).type == FileType::File) {
      std::wstring program = widen(to_native(path));
      std::replace(program.begin(), program.end(), L'/', L'\\');
      return program;
    }
    start = end + 1;
  }
  throw std::system_error(make_error_code(std::errc::no_such_file_or_directory), "cannot run " + name);
}

std::wstring environment_without(const std::vector<std::string_view>& unset) {
  std::wstring block;
  for (const std::string_view variable : environment()) {
    const std::wstring name = widen(variable.substr(0, variable.find('=')));
    const auto is_it = [&](std::string_view other) {
      return _wcsicmp(widen(other).c_str(), name.c_str()) == 0;
    };
    if (std::none_of(unset.begin(), unset.end(), is_it)) block.append(widen(variable)).push_back(L'\0');
  }
  block.push_back(L'\0');
  return block;
}

// The child inherits these three alone. One that another thread starts meanwhile must not keep them open.
File start(const std::vector<std::string>& arguments, std::wstring variables,
           const std::array<File, 3>& streams) {
  const std::wstring program = find_program(arguments[0]);
  std::array handles{handle_of(streams[0]), handle_of(streams[1]), handle_of(streams[2])};
  for (const HANDLE handle : handles) SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{{.cb = sizeof startup,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = handles[0],
                          .hStdOutput = handles[1],
                          .hStdError = handles[2]},
                         reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            static_cast<void*>(handles.data()), sizeof handles, nullptr, nullptr);
  // Under an editor we have no console, and a window would flash up for each child.
  const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT |
                      (GetConsoleCP() == 0 ? CREATE_NO_WINDOW : 0);
  std::wstring line = widen(windows_command_line(arguments));
  PROCESS_INFORMATION child{};
  const BOOL has_started = CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags,
                                          variables.data(), nullptr, &startup.StartupInfo, &child);
  const std::error_code error = last_error();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (has_started == 0) throw std::system_error(error, "cannot run " + arguments[0]);
  CloseHandle(child.hThread);
  return own(child.hProcess);
}

std::string read_to_end(File stream) {
  std::string text;
  while (stream.read_some(text)) {
  }
  return text;
}

}  // namespace

struct Process::Child {
  File process;
  std::future<std::string> errors;  // a thread reads them, so that the child never blocks on a full pipe
};

Process::Process(const std::vector<std::string>& arguments, const std::vector<std::string_view>& unset)
    : child_(std::make_unique<Child>()) {
  std::array<File, 3> theirs;
  File errors;
  open_pipe(theirs[0], input_);
  open_pipe(output_, theirs[1]);
  open_pipe(errors, theirs[2]);
  child_->process = start(arguments, environment_without(unset), theirs);
  child_->errors = std::async(std::launch::async, read_to_end, std::move(errors));
}

Process::~Process() {
  if (child_) finish();
}

bool Process::read_more() { return output_.read_some(unread_); }

Process::Result Process::wait_for_exit() {
  const std::unique_ptr<Child> child = std::move(child_);
  DWORD status = 1;
  WaitForSingleObject(handle_of(child->process), INFINITE);
  GetExitCodeProcess(handle_of(child->process), &status);
  return {.succeeded = status == 0, .errors = child->errors.get()};
}

}  // namespace pipelint::platform
