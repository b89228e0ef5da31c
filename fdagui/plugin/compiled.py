"""numba without its start-up cost."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_lock = threading.RLock()


def compiled(function: Function) -> Function:
    """Like `numba.njit(cache=True, nogil=True)`, but numba is imported at the first call.

    Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
    A compiled function may call others of its own module.
    """
    return cast(Function, _Deferred(function))


class _Deferred:
    def __init__(self, function: Any) -> None:
        functools.update_wrapper(self, function)
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*arguments)

    @functools.cached_property
    def _dispatcher(self) -> Any:
        with _lock:
            import numba

            # numba must find real dispatchers under the names that the function calls.
            names = self._function.__globals__
            for name in self._function.__code__.co_names:
                if isinstance(callee := names.get(name), _Deferred) and callee is not self:
                    names[name] = callee._dispatcher
            return numba.njit(
                cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy"
            )(self._function)
