"""Enhancers, their target genes and the cell states behind them."""

__version__ = "0.2.0"
