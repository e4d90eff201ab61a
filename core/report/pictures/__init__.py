"""Pictures: networkx graphs, pyvis data, plotly figures and the offline page."""
