"""Families with a known true alignment, drawn from a scenario."""

from betaalign_plugin.simulation.drawing import simulate
from betaalign_plugin.simulation.scenario import Scenario, load_scenario, parse_scenario, shipped_scenarios
from betaalign_plugin.simulation.schema import Stage
from betaalign_plugin.simulation.trees import Tree, load_tree

__all__ = ["Scenario", "Stage", "Tree", "load_scenario", "load_tree", "parse_scenario", "shipped_scenarios", "simulate"]
