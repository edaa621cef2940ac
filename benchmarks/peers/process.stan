data {
  int N_y;
  vector[N_y] y, L;
}
parameters {
  real<lower=0> U, eta, s;
  real<lower=0, upper=1> rho;
  real centre;
}
model {
  vector[N_y] scale = 1 + L * (eta - 1);
  U ~ lognormal(0, 0.5);
  eta ~ lognormal(0, 1);
  s ~ normal(0, 1);
  rho ~ beta(5, 5);
  centre ~ normal(U, s * sqrt(rho));
  y ~ normal(scale * centre, sqrt(square(scale) * ((1 - rho) * square(s)) + square(0.01)));
}
generated quantities {
  real X = eta * U;
}
