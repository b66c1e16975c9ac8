"""From games to their rulebooks: pages, pictures, sheets to print, and the site that holds them."""
