"""One module a page. A handler takes a `Visit`, and its template has the module's name."""
