"""The tools. Importing a module registers those that it defines, and every module here is imported."""

import pkgutil
from importlib import import_module

for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
