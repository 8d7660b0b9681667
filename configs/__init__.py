"""The bundled configs. Installed as `cspc_jax.configs`."""
