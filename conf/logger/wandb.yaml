name: wandb
project: ${oc.env:WANDB_PROJECT,tse}
entity: null
tags: []
mode: null  # online, offline or disabled. null: W&B's own setting, or offline without a key
upload_tweets: false
