"""The experiments of Shekhar & Rahnev (2024), a module each."""
