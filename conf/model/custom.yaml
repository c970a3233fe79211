# @package _global_
# A network of your own: +model._target_=my_module.MyNetwork, with its keywords as +model.size=64.
defaults:
  - /recipe: default
  - _self_

model:
  name: custom
  _target_: ???
