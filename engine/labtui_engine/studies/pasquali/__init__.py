"""The three simulations of Pasquali et al. (2010), and lesions of their networks."""
