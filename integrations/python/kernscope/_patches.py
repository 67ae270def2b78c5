"""Changes modules as they are imported, and can undo that."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

Action = Callable[[Any], None]


class Patches:
    """A finder on sys.meta_path that finds nothing itself, and only follows the others' loaders."""

    def __init__(self, on_failure: Callable[[str], None]) -> None:
        self._on_failure = on_failure
        self._actions: dict[str, list[Action]] = {}
        self._undo: list[Callable[[], None]] = []
        sys.meta_path.insert(0, self)

    def when_imported(self, module: str, action: Action) -> None:
        if module in sys.modules:
            self._attempt(action, sys.modules[module])
        else:
            self._actions.setdefault(module, []).append(action)

    def wrap(self, module: str, path: str, wrapper_for: Callable[[Any], Any]) -> None:
        """Replaces a module's `function` or `Class.method`."""

        *classes, name = path.split(".")
        self.when_imported(
            module,
            lambda found: self.replace(
                functools.reduce(getattr, classes, found), name, wrapper_for
            ),
        )

    def replace(self, owner: Any, name: str, wrapper_for: Callable[[Any], Any]) -> None:
        original, function = vars(owner)[name], getattr(owner, name)
        wrapper = functools.wraps(function)(wrapper_for(function))
        setattr(
            owner, name, staticmethod(wrapper) if isinstance(original, staticmethod) else wrapper
        )
        self.on_undo(lambda: setattr(owner, name, original))

    def on_undo(self, step: Callable[[], None]) -> None:
        self._undo.append(step)

    def undo(self) -> None:
        self._actions.clear()
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        while self._undo:
            self._undo.pop()()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # Taken out meanwhile, since another finder may ask all the others as this one does.
        actions = self._actions.pop(name, None)
        if actions is None:
            return None
        try:
            finders = (each for each in sys.meta_path if hasattr(each, "find_spec"))
            spec = next(
                filter(None, (each.find_spec(name, path, target) for each in finders)), None
            )
        finally:
            self._actions[name] = actions
        if spec is not None and hasattr(spec.loader, "exec_module"):
            self._follow(spec.loader)
        return spec

    def _follow(self, loader: Any) -> None:
        execute = loader.exec_module

        def exec_module(module: ModuleType) -> None:
            if isinstance(loader, SourceFileLoader):  # Others may serve several modules.
                vars(loader).pop("exec_module", None)
            execute(module)
            for action in self._actions.pop(module.__name__, ()):
                self._attempt(action, module)

        try:
            loader.exec_module = exec_module
        except (AttributeError, TypeError):
            self._on_failure(f"{loader!r} cannot be followed")

    def _attempt(self, action: Action, module: ModuleType) -> None:
        try:
            action(module)
        except Exception as error:
            self._on_failure(f"{module.__name__} is not as expected ({error!r})")
