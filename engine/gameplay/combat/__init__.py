"""A fight as a value, and the actions that change it.

`state.apply_action` maps (fight, action, dice) to (fight, events). An action is any of the functions in `rounds`,
`attacks`, `morale`, `saves`, `hit_points`, `turning` and `effects`, bound to its arguments. The bot and `simulation`
run the same actions.
"""
