"""What is neither text nor a table. Each picture prints itself in characters, and draws itself in SVG."""
