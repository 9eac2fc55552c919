"""Wagers on grammaticality, after short and long exposure (Table 2)."""

from labtui_engine.studies.pasquali.tables import beside_the_paper

study = beside_the_paper
