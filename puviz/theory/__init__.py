"""Theorem 1 of Zhang, Hou and Zhang (2020), for known densities."""

from puviz.theory.population import Population
from puviz.theory.theorem import Theorem1

__all__ = ["Population", "Theorem1"]
