"""Pictures of results. Each function draws on the axes that it is given, or on new ones, and returns them."""

import lazy_loader

# The public names are listed in __init__.pyi, and each is imported at first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
