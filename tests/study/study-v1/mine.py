from sklearn.naive_bayes import GaussianNB


class Mine(GaussianNB):
    pass
