"""Client for the Rubricate reward service. The trainer adapters are submodules, such as `rubricate.trl`."""

from ._version import __version__
from .client import AsyncClient, Client
from .errors import RubricateError
from .shapes import Group, GroupRewards, Result, Rewards

__all__ = ["AsyncClient", "Client", "Group", "GroupRewards", "Result", "Rewards", "RubricateError", "__version__"]
