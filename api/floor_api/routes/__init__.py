"""The routes, a module for each purpose. `floor_api.http.app` gathers them."""
