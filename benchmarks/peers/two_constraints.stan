data {
  int N_y, N_Y, N_models;
  vector[N_y] y, noise;
  vector[N_Y] Y;
  array[N_Y] int m, k;
  vector[2] Y_obs, sigma_obs;
}
transformed data {
  real middle = mean(y);
}
parameters {
  real X, centre;
  real<lower=0> s;
  real<lower=0, upper=1> rho;
  vector[N_models] X_m;
  vector[2] a, level;
  vector<lower=0>[2] sigma;
}
model {
  X ~ normal(0, 10);
  s ~ normal(0, 1);
  rho ~ beta(5, 5);
  centre ~ normal(X, s * sqrt(rho));
  X_m ~ normal(centre, s * sqrt(1 - rho));
  a ~ normal(0, 5);
  sigma ~ normal(0, 1);
  level ~ normal(a * middle, 5); // The line at the mean, where it is uncorrelated with `a`.
  y ~ normal(X_m[:N_y], noise);
  Y ~ normal(a[k] .* (X_m[m] - middle) + level[k], sigma[k]);
  Y_obs ~ normal(a * (X - middle) + level, sigma_obs);
}
