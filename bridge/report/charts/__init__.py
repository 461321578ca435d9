"""The figures: lines, areas and labels on a `Sheet`, which writers turn into SVG or hand to matplotlib."""
