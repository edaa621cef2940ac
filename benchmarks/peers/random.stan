data {
  int N_y;
  vector[N_y] y, n, squares;
}
parameters {
  real X;
  real<lower=0> s;
  vector<lower=0>[N_y] sigma;
}
model {
  vector[N_y] within = square(sigma);
  X ~ normal(0, 100);
  s ~ normal(0, 1);
  sigma ~ normal(0, 1);
  y ~ normal(X, sqrt(square(s) + within ./ n));
  target += -dot_product(n - 1, log(sigma)) - sum(squares ./ within) / 2;
}
