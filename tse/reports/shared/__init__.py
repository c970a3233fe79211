"""What every page is made of: the layout, styles, charts and scripts."""
