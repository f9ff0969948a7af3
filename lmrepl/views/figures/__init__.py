"""Results as SVG and HTML, for a slide or a notebook."""
