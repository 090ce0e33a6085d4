"""The web server: a REST API, a dashboard, and the route that Wallin's Kakuro clients call."""
