"""Makes an editable install that points at a work tree import from the checkout."""


def _redirect(checkout, *work_trees):
    import os
    import sys

    def moved(path):
        real = os.path.realpath(path) + os.sep
        # The interpreter's own packages may lie in a work tree.
        for own in (checkout, sys.prefix):
            if real.startswith(os.path.realpath(own) + os.sep) and (own == checkout or "-packages" in real):
                return path
        for tree in sorted(work_trees, key=len, reverse=True):
            if real.startswith(tree + os.sep):
                return os.path.normpath(checkout + real[len(tree):])
        return path

    class Finder:
        """Stands in for a finder that an installer has added."""

        def __init__(self, inner):
            self.inner = inner

        def __getattr__(self, name):
            return getattr(self.inner, name)

        def find_spec(self, name, path=None, target=None):
            spec = self.inner.find_spec(name, path, target)
            if spec is None or not spec.has_location or moved(spec.origin) == spec.origin:
                return spec
            from importlib.util import spec_from_file_location

            file = moved(spec.origin)
            return spec_from_file_location(name, file) if os.path.exists(file) else None

    sys.path[:] = [moved(entry) if os.path.isabs(entry) else entry for entry in sys.path]
    for i, finder in enumerate(sys.meta_path):
        if "editable" in getattr(finder, "__module__", "") and hasattr(finder, "find_spec"):
            sys.meta_path[i] = Finder(finder)

    # Run the sitecustomize that this one hides, if there is one.
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    this = sys.modules.pop(__name__)
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_redirect(*["checkout", "work trees"])
