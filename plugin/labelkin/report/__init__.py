"""How an evaluation is shown: as tables, and as one HTML page that holds them and its charts."""
