"""The public functions, by the names that users call them."""

import inspect

import bogglelab

FUNCTIONS = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (bogglelab, bogglelab.plot)
    for name in module.__all__
    if inspect.isfunction(getattr(module, name))
}
