# @package _global_
# Every classifier on every kind of features.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: naive_bayes,logistic_regression,adaboost,svm,svm_sgd
      features: onehot,tfidf,word2vec,glove,glove_tfidf
