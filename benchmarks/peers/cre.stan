data {
  int N_y;
  vector[N_y] y, noise;
}
parameters {
  real centre;
  real<lower=0> s;
  real<lower=0, upper=1> rho;
  real<offset=centre, multiplier=s * sqrt(rho)> X; // Uncentred, since no data bear on it directly.
}
model {
  X ~ normal(0, 10);
  s ~ normal(0, 1);
  rho ~ beta(5, 5);
  centre ~ normal(X, s * sqrt(rho));
  y ~ normal(centre, sqrt((1 - rho) * square(s) + square(noise)));
}
