"""Wagers on stimuli above and below threshold, and with low vision (Table 1)."""

from labtui_engine.studies.pasquali.tables import beside_the_paper

study = beside_the_paper
