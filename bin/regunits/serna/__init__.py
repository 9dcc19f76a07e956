"""Super-enhancers from enhancer RNA or a mark, and the cell states behind them."""
