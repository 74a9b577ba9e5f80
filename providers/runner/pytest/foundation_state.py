"""Tells whether anything that a module holds has changed, so that one test file could pass it to another."""

import gc
import operator
import sys
import types
import zlib

# A suite that holds more objects than this would spend too long comparing them.
MOST_OBJECTS = 150000
VALUES = frozenset((str, bytes, int, float, complex, bool, type(None), range))
NOT_FOLLOWED = (types.ModuleType, types.CodeType, types.FrameType, types.BuiltinFunctionType)
# Objects of these modules belong to the runner, are caches, or are described by SETTINGS.
NOT_STATE = frozenset(("_pytest", "pluggy", "_abc", "logging", "typing", "re", "os", "_frozen_importlib"))
# Python and pytest set these names themselves.
BOOKKEEPING = frozenset((
    "__warningregistry__", "__slotnames__", "__annotations__", "__annotations_cache__", "__annotate_func__",
    "__builtins__", "__spec__", "__loader__", "__cached__", "_classSetupFailed", "_class_cleanups",
    "tearDown_exceptions", "pytestmark",
))
STANDARD_BOOKKEEPING = frozenset((
    "modules", "stdin", "stdout", "stderr", "last_type", "last_value", "last_traceback", "last_exc",
    "filters", "dispatch_table", "loggerDict", "environ", "lazy_modules", "modulesbyfile", "tzname",
    "OPTIONFLAGS_BY_NAME",
))
SET_FOR_EACH_TEST = (
    ("warnings", "showwarning"), ("warnings", "_showwarnmsg_impl"),
    ("threading", "excepthook"), ("sys", "unraisablehook"),
)
# An object with one of these, written in C, has state that cannot be seen: an iterator, a connection, a generator.
OPAQUE_METHODS = ("__next__", "close", "getstate", "reset")
HEAP_TYPE, IMMUTABLE_TYPE = 1 << 9, 1 << 8


def logging_settings(logging):
    def settings(logger):
        handlers = [one for one in logger.handlers if package_of(type(one)) != "_pytest"]
        handlers = [(id(one), one.level) for one in handlers if not isinstance(one, logging.NullHandler)]
        return logger.level, logger.disabled, not logger.propagate, handlers, list(logger.filters)

    loggers = dict(logging.root.manager.loggerDict, root=logging.root)
    found = {name: settings(one) for name, one in loggers.items() if isinstance(one, logging.Logger)}
    return logging.root.manager.disable, {name: one for name, one in found.items() if any(one)}


def event_loop(events):
    local = getattr(getattr(events, "_event_loop_policy", None), "_local", None)
    return getattr(local, "_set_called", False), getattr(local, "_loop", None)


def decimal_context(decimal):
    context = decimal.getcontext()
    return context.prec, context.rounding, context.Emin, context.Emax, dict(context.traps)


def umask(posix):
    mask = posix.umask(0o22)
    posix.umask(mask)
    return mask


# SETTINGS reads what the standard library keeps out of sight: by module, and then by a name for people.
SETTINGS = {
    "os": {"os.environ": lambda os: {**os.environ._data, b"PYTEST_CURRENT_TEST": None}},
    "posix": {"the working directory": lambda posix: posix.readlink("/proc/self/cwd"), "the umask": umask},
    "sys": {"the recursion limit": lambda _: sys.getrecursionlimit(), "garbage collection": lambda _: gc.isenabled()},
    "_signal": {"a signal handler": lambda signal: [signal.getsignal(number) for number in range(1, 32)]},
    "_locale": {"the locale": lambda locale: locale.setlocale(locale.LC_ALL)},
    "_socket": {"the timeout of sockets": lambda socket: socket.getdefaulttimeout()},
    "_csv": {"the dialects of csv": lambda csv: csv.list_dialects()},
    "threading": {"the running threads": lambda threading: set(threading._active)},
    "logging": {"the settings of logging": logging_settings},
    "decimal": {"the context of decimal": decimal_context},
    "asyncio.events": {"the event loop": event_loop},
}


def package_of(kind):
    return str(namespace_of(kind).get("__module__")).partition(".")[0]


def namespace_of(owner):
    """Gives the dict of a module, a class or an instance, without running any of its code."""
    if issubclass(type(owner), type):
        return gc.get_referents(type.__dict__["__dict__"].__get__(owner))[0]
    for base in type(owner).__mro__:
        descriptor = vars(base).get("__dict__")
        if isinstance(descriptor, (types.GetSetDescriptorType, types.MemberDescriptorType)):
            return descriptor.__get__(owner)
    return {}


def is_in_c(kind):
    return not kind.__flags__ & HEAP_TYPE or kind.__flags__ & IMMUTABLE_TYPE


def is_same(old, new):
    return old is new or type(old) is type(new) and type(old) in VALUES and old == new


def are_identical(old, new):
    return len(old) == len(new) and all(map(operator.is_, old, new))


class State:
    """What one module holds. An object belongs to the first module that is found to hold it.

    In the standard library, only public names and functions count: the rest is mostly caches.
    """

    def __init__(self, name, module, is_standard, owners):
        self.name, self.module, self.is_standard, self.owners = name, module, is_standard, owners
        self.claimed = []
        self.take()
        self.classes = [one for one in self.claimed if issubclass(type(one), type)]
        self.subclasses = self.read_subclasses()

    def take(self):
        for claimed in self.claimed:
            del self.owners[id(claimed)]
        self.claimed, self.namespaces, self.objects, self.dicts, self.buffers = [], [], [], [], []
        # modules are those that it has a name for. opaque names an object whose changes cannot be seen.
        self.modules, self.opaque = [], ""
        pending = self.add_namespace(self.name, self.module)
        while pending:
            one = pending.pop()
            if type(one) not in VALUES and id(one) not in self.owners:
                pending.extend(self.add_standard(one) if self.is_standard else self.add(one))
        self.live = [live for _, live, _ in self.namespaces]
        self.names = gc.get_referents(*self.live)
        self.parts, self.settings = self.read_parts(), self.read_settings()

    def claim(self, one):
        self.owners[id(one)] = self
        self.claimed.append(one)
        if len(self.owners) > MOST_OBJECTS:
            raise MemoryError("they hold over %d objects" % MOST_OBJECTS)

    def add_namespace(self, label, owner):
        live = namespace_of(owner)
        self.claim(live)
        self.namespaces.append((label, live, dict(live)))
        kinds = (type, dict, list, set) if self.is_standard else object
        held = [(name, value) for name, value in list(live.items()) if issubclass(type(value), kinds)]
        return [value for name, value in held if type(value) not in VALUES and self.counts(live, name, value)]

    def counts(self, namespace, name, value):
        if not isinstance(name, str) or name in BOOKKEEPING or name.startswith("@") or "__pytest_" in name:
            return False
        if issubclass(type(value), types.ModuleType):
            # An import adds a module to its package.
            return namespace_of(value).get("__name__") != "%s.%s" % (namespace.get("__name__"), name)
        if (namespace.get("__name__"), name) in SET_FOR_EACH_TEST:
            return False
        if self.is_standard:
            is_public = not name.startswith("_") and "cache" not in name
            is_lazy = type(value).__name__ == "lazy_import"
            return name not in STANDARD_BOOKKEEPING and not is_lazy and (is_public or callable(value))
        return True

    def add_standard(self, one):
        if issubclass(type(one), type) and not is_in_c(one):
            self.claim(one)
            return self.add_namespace("%s.%s" % (self.name, one.__name__), one)
        if type(one) in (dict, list, set):
            self.add_object(one)
        return []

    def add(self, one):
        """Adds an object, and gives those that it holds."""
        kind = type(one)
        if issubclass(kind, types.ModuleType):
            self.modules.append(one)
        if issubclass(kind, NOT_FOLLOWED) or package_of(kind) in NOT_STATE:
            return []
        if issubclass(kind, type):
            if is_in_c(one) or package_of(one) in NOT_STATE:
                return []
            self.claim(one)
            return self.add_namespace("%s.%s" % (self.name, one.__name__), one)
        if kind is types.FunctionType:
            if str(one.__globals__.get("__name__")).partition(".")[0] in NOT_STATE:
                return []
            held = [one.__dict__, one.__defaults__, one.__kwdefaults__, one.__closure__]
            self.add_object(one)
            return held
        if kind not in (tuple, list, dict, set):
            self.look_inside(one, kind)
        self.add_object(one)
        return gc.get_referents(one)

    def add_object(self, one):
        self.claim(one)
        self.objects.append(one)
        if issubclass(type(one), dict):
            self.dicts.append(dict.keys(one))  # The collector does not list keys that are strings.

    def look_inside(self, one, kind):
        if not is_in_c(kind):
            namespace_of(one)  # Or the first test to ask for its __dict__ would seem to change it.
        if any(is_in_c(base) and name in vars(base) for base in kind.__mro__ for name in OPAQUE_METHODS):
            if not any(one is stream for stream in (sys.__stdin__, sys.__stdout__, sys.__stderr__)):
                self.opaque = kind.__name__
        elif is_in_c(kind) and hasattr(kind, "__setitem__") and not gc.is_tracked(one):
            self.buffers.append(one)

    def read_parts(self):
        parts = gc.get_referents(*self.objects)
        for keys in self.dicts:
            parts.extend(keys)
        return parts

    def read_settings(self):
        settings = {label: read(self.module) for label, read in SETTINGS.get(self.name, {}).items()}
        if self.buffers:
            settings["an array of " + self.name] = [checksum(one) for one in self.buffers]
        return settings

    def change(self):
        """Names something that has changed since it was last asked, or is empty."""
        found = self.changed_name() or self.changed_setting() or self.changed_object()
        if found:
            self.take()
        return found

    def read_subclasses(self):
        """Gives ids, since a reference would keep a subclass alive."""
        return {id(subclass) for one in self.classes for subclass in type.__subclasses__(one)}

    def has_new_subclass(self):
        before, self.subclasses = self.subclasses, self.read_subclasses()
        return not self.subclasses <= before

    def changed_name(self):
        names = gc.get_referents(*self.live)
        if are_identical(self.names, names):
            return ""
        self.names = names
        absent = object()
        for label, live, before in self.namespaces:
            # A standard module may add a name to itself when that is first asked for.
            may_grow = self.is_standard and "__getattr__" in live
            for name in list(before if may_grow else {**before, **live}):
                old, new = before.get(name, absent), live.get(name, absent)
                is_private_addition = self.is_standard and old is absent and str(name).startswith("_")
                if is_same(old, new) or is_private_addition:
                    continue
                if self.counts(live, name, new if old is absent else old):
                    return "%s.%s" % (label, name)
        return ""

    def changed_setting(self):
        if not self.settings:
            return ""
        for label, new in self.read_settings().items():
            old = self.settings[label]
            is_kept = new <= old if isinstance(new, set) else new == old  # A thread may end during any later file.
            if not is_kept:
                return label
        return ""

    def changed_object(self):
        if not self.objects:
            return ""
        parts = self.read_parts()
        if are_identical(self.parts, parts) or len(parts) == len(self.parts) and all(map(is_same, self.parts, parts)):
            return ""
        return "an object of " + self.name


def checksum(array):
    try:
        return zlib.crc32(memoryview(array).tobytes())
    except (TypeError, ValueError, BufferError):
        return None
