#include "lang/python/library/library.h"

#include <fmt/core.h>

#include "base/text.h"

namespace pipelint::python::eval {
namespace {

constexpr size_t kMaxCombinations = 64;

// Names that behave, as far as it matters here, like another. One that ends in a dot is a prefix.
constexpr std::pair<std::string_view, std::string_view> kAliases[] = {

    {"posixpath.", "os.path."},
    {"typing_extensions.", "typing."},
    {"attr.", "attrs."},
    {"attrs.evolve", "dataclasses.replace"},
    {"frozenset", "set"},
    {"object.__setattr__", "setattr"},
    {"io.open", "open"},
    {"collections.OrderedDict", "dict"},
    {"types.MappingProxyType", "dict"},
    {"operator.concat", "operator.add"},
    {"operator.iconcat", "operator.iadd"},
    {"inspect.getsourcefile", "inspect.getfile"},
    {"abc.ABCMeta", "abc.ABC"},
    {"functools.lru_cache", "functools.cache"},
    {"pathlib.PurePath", "pathlib.Path"},
    {"pathlib.PosixPath", "pathlib.Path"},
    {"pathlib.PurePosixPath", "pathlib.Path"},
    {"os.path.realpath", "os.path.abspath"},
    {"os.environ.get", "os.getenv"},
    {"glob.iglob", "glob.glob"},
    {"yaml.load", "yaml.safe_load"},
    {"yaml.full_load", "yaml.safe_load"},
    {"datetime.datetime.today", "datetime.datetime.now"},
    {"datetime.datetime.utcnow", "datetime.datetime.now"},
    {"pendulum.DateTime", "datetime.datetime"},
    {"pendulum.date", "datetime.date"},
    {"pendulum.naive", "datetime.datetime"},
    {"pendulum.Duration", "pendulum.duration"},
    {"pendulum.timezone", "datetime.timezone"},
    {"pendulum.tz.timezone", "datetime.timezone"},
    {"zoneinfo.ZoneInfo", "datetime.timezone"},
    {"pytz.timezone", "datetime.timezone"},
    {"dateutil.tz.gettz", "datetime.timezone"}};

Value constant(Machine& m, std::string_view name, Span span) {
  if (name == "sys.path") return m.sys_path;
  if (name == "typing.TYPE_CHECKING") return Value::boolean(false, span);
  if (name == "os.sep" || name == "os.path.sep") return Value::borrowed("/", span);
  if (name == "os.pardir" || name == "os.path.pardir") return Value::borrowed("..", span);
  if (name == "os.linesep") return Value::borrowed("\n", span);
  if (name == "os.environ") return m.handle("environ", {}, span);
  if (name == "sys.modules") return m.handle("modules", {}, span);
  if (name == "string.digits") return Value::borrowed("0123456789", span);
  if (name == "string.ascii_lowercase") return Value::borrowed("abcdefghijklmnopqrstuvwxyz", span);
  if (name == "string.ascii_uppercase") return Value::borrowed("ABCDEFGHIJKLMNOPQRSTUVWXYZ", span);
  if (is_one_of(name, {"datetime.timezone.utc", "datetime.UTC", "pendulum.UTC", "pytz.utc", "pytz.UTC"})) {
    return call_with(m, external(m, "datetime.timezone", span), {}, span);
  }
  if (name == "datetime.datetime.min") return parse_time(m, "0001-01-01T00:00", span);
  if (name == "datetime.time.min") return call_with(m, external(m, "datetime.time", span), {}, span);
  return {};
}

template <class Matches>
const Argument* find_argument(const Call& call, const Matches& matches) {
  for (const std::vector<Argument>* arguments : {&call.positional, &call.keywords}) {
    for (const Argument& argument : *arguments) {
      if (matches(argument.value)) return &argument;
    }
  }
  return nullptr;
}

Value no_answer(Machine& m, const Primitive& primitive, const Call& call) {
  if (primitive.mode == Mode::Raw) escape_arguments(m, call);
  if (const Argument* unknown = find_argument(call, [](const Value& value) { return value.is_unknown(); })) {
    return m.derived(unknown->value, call.span);
  }
  for (const Argument& argument : call.positional) {
    if (const auto* list = argument.value.as<Sequence>(); list != nullptr && !list->complete)
      return m.derived(list->gap, call.span);
  }
  const Value result = m.unknown(fmt::format("the result of `{}()`", primitive.name), call.span);
  const Argument* time = find_argument(call, [](const Value& value) { return value.is(Kind::Time); });
  if (time != nullptr) result.as<Unknown>()->clock = time->value.as<Time>()->clock;
  return result;
}

Value run_split(Machine& m, const Primitive& primitive, const Call& call, size_t combinations) {
  const Argument* choice = find_argument(call, [](const Value& value) { return value.is(Kind::Choice); });
  if (choice == nullptr) {
    const bool is_blind = primitive.mode != Mode::Split && find_argument(call, [](const Value& value) {
                                                             return value.is_unknown();
                                                           }) != nullptr;
    return is_blind ? Value() : primitive.run({m, call, primitive.name, call.span});
  }
  combinations *= choice->value.as<Choice>()->alternatives.size();
  if (combinations > kMaxCombinations) return {};
  return m.for_each(choice->value, [&](const Value& one) {
    Call narrowed = call;
    for (std::vector<Argument>* arguments : {&narrowed.positional, &narrowed.keywords}) {
      for (Argument& argument : *arguments)
        argument.value = argument.value.same_as(choice->value) ? one : m.narrow(argument.value);
    }
    return run_split(m, primitive, narrowed, combinations);
  });
}

}  // namespace

Value Args::get(size_t position, std::string_view keyword) const {
  const Argument* argument = call.find(position, keyword);
  return argument != nullptr ? argument->value : Value();
}

bool Args::omits(size_t position, std::string_view keyword) const {
  const Value value = get(position, keyword);
  return value.is(Kind::Absent) || value.is(Kind::None);
}

std::optional<std::string_view> Args::text(size_t position, std::string_view keyword) const {
  const std::optional<std::string_view> text = plain(get(position, keyword)).text();
  if (text) m.step(span, text->size() / 16);
  return text;
}

Value Args::exact(size_t position, const std::function<Value(const std::vector<Value>&)>& each) const {
  return with_exact(m, consume(m, (*this)[position], span), each);
}

Value handle_for_call(const Args& a, std::string_view type, const Value& content) {
  const Value handle = a.m.handle(type, content, a.span);
  handle.as<Handle>()->call = a.call;
  return handle;
}

Value with_options(const Args& a) {
  auto* bound = a.m.create<Bound>();
  bound->callee = external(a.m, a.name, a.span);
  bound->given.keywords = a.call.keywords;
  return {Kind::Builtin, bound, a.span};
}

const Primitive* find_primitive(std::string_view name) {
  static const StringMap<const Primitive*> by_name = [] {
    StringMap<const Primitive*> all;
    for (const Primitives group :
         {attrs_primitives(), builtin_primitives(), collection_primitives(), file_primitives(),
          iteration_primitives(), module_primitives(), path_primitives(), regex_primitives(),
          string_primitives(), time_primitives()}) {
      for (const Primitive& primitive : group) all.emplace(primitive.name, &primitive);
    }
    return all;
  }();
  const auto found = by_name.find(name);
  return found != by_name.end() ? found->second : nullptr;
}

Value builtin(Machine& m, const Primitive& primitive, Span span) {
  auto known = m.singletons.find(primitive.name);
  if (known == m.singletons.end()) {
    auto* function = m.create<Builtin>();
    function->primitive = &primitive;
    known = m.singletons.emplace(primitive.name, Value(Kind::Builtin, function, span)).first;
  }
  return known->second.at(span);
}

std::string_view builtin_name(const Value& value) {
  const auto* function = value.as<Builtin>();
  return function != nullptr ? function->primitive->name : "";
}

Value call_primitive(Machine& m, const Primitive& primitive, const Call& call) {
  Value result;
  if (primitive.mode == Mode::Raw && !call.more_positional) {
    result = primitive.run({m, call, primitive.name, call.span});
  } else if (!call.more_positional && !call.more_keywords) {
    result = run_split(m, primitive, call, 1);
  }
  return m.or_else(result, [&] { return no_answer(m, primitive, call); });
}

Value library_name(Machine& m, std::string_view name, Span span) {
  if (const Primitive* primitive = find_primitive(name)) return builtin(m, *primitive, span);
  for (const auto& [alias, meaning] : kAliases) {
    if (alias.ends_with('.') ? name.starts_with(alias) : name == alias) {
      return library_name(m, std::string(meaning).append(name.substr(alias.size())), span);
    }
  }
  return constant(m, name, span);
}

}  // namespace pipelint::python::eval
