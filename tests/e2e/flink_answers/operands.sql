-- Each pair of numeric types under each operator.
FROM nums
ti - ti
ti / NULLIF(ti, 0)
COALESCE(ti, ti)
MOD(ti, NULLIF(ti, 0))
ti - si
ti / NULLIF(si, 0)
COALESCE(ti, si)
MOD(ti, NULLIF(si, 0))
ti - n
ti / n
COALESCE(ti, n)
MOD(ti, n)
ti - l
ti / NULLIF(l, 0)
COALESCE(ti, l)
MOD(ti, NULLIF(l, 0))
ti - f
ti / NULLIF(f, 0)
COALESCE(ti, f)
ti * f
ti - d
ti / NULLIF(d, 0)
COALESCE(ti, d)
ti - m
ti / NULLIF(m, 0)
COALESCE(ti, m)
MOD(ti, NULLIF(m, 0))
ti * m
ti - w
ti / NULLIF(w, 0)
COALESCE(ti, w)
MOD(ti, NULLIF(w, 0))
ti * w
ti >= w
ti - 3
ti / 3
COALESCE(ti, 3)
MOD(ti, 3)
ti - 2.50
ti / 2.50
COALESCE(ti, 2.50)
MOD(ti, 2.50)
ti * 2.50
ti - 1.5E0
ti / 1.5E0
COALESCE(ti, 1.5E0)
si - ti
si / NULLIF(ti, 0)
COALESCE(si, ti)
MOD(si, NULLIF(ti, 0))
si >= ti
si - si
si / NULLIF(si, 0)
COALESCE(si, si)
MOD(si, NULLIF(si, 0))
si - n
si / n
COALESCE(si, n)
MOD(si, n)
si - l
si / NULLIF(l, 0)
COALESCE(si, l)
MOD(si, NULLIF(l, 0))
si - f
si / NULLIF(f, 0)
COALESCE(si, f)
si * f
si - d
si / NULLIF(d, 0)
COALESCE(si, d)
si - m
si / NULLIF(m, 0)
COALESCE(si, m)
MOD(si, NULLIF(m, 0))
si * m
si - w
si / NULLIF(w, 0)
COALESCE(si, w)
MOD(si, NULLIF(w, 0))
si * w
si >= w
si - 3
si / 3
COALESCE(si, 3)
MOD(si, 3)
si - 2.50
si / 2.50
COALESCE(si, 2.50)
MOD(si, 2.50)
si * 2.50
si - 1.5E0
si / 1.5E0
COALESCE(si, 1.5E0)
n - ti
n / NULLIF(ti, 0)
COALESCE(n, ti)
MOD(n, NULLIF(ti, 0))
n >= ti
n - si
n / NULLIF(si, 0)
COALESCE(n, si)
MOD(n, NULLIF(si, 0))
n >= si
n - n
n / n
COALESCE(n, n)
MOD(n, n)
n - l
n / NULLIF(l, 0)
COALESCE(n, l)
MOD(n, NULLIF(l, 0))
n - f
n / NULLIF(f, 0)
COALESCE(n, f)
n * f
n - d
n / NULLIF(d, 0)
COALESCE(n, d)
n - m
n / NULLIF(m, 0)
COALESCE(n, m)
MOD(n, NULLIF(m, 0))
n * m
n - w
n / NULLIF(w, 0)
COALESCE(n, w)
MOD(n, NULLIF(w, 0))
n * w
n >= w
n - 3
n / 3
COALESCE(n, 3)
MOD(n, 3)
n - 2.50
n / 2.50
COALESCE(n, 2.50)
MOD(n, 2.50)
n * 2.50
n - 1.5E0
n / 1.5E0
COALESCE(n, 1.5E0)
l - ti
l / NULLIF(ti, 0)
COALESCE(l, ti)
MOD(l, NULLIF(ti, 0))
l >= ti
l - si
l / NULLIF(si, 0)
COALESCE(l, si)
MOD(l, NULLIF(si, 0))
l >= si
l - n
l / n
COALESCE(l, n)
MOD(l, n)
l >= n
l - l
l / NULLIF(l, 0)
COALESCE(l, l)
MOD(l, NULLIF(l, 0))
l - f
l / NULLIF(f, 0)
COALESCE(l, f)
l * f
l - d
l / NULLIF(d, 0)
COALESCE(l, d)
l - m
l / NULLIF(m, 0)
COALESCE(l, m)
MOD(l, NULLIF(m, 0))
l * m
l >= m
l - w
l / NULLIF(w, 0)
COALESCE(l, w)
MOD(l, NULLIF(w, 0))
l * w
l >= w
l - 3
l / 3
COALESCE(l, 3)
MOD(l, 3)
l - 2.50
l / 2.50
COALESCE(l, 2.50)
MOD(l, 2.50)
l * 2.50
l - 1.5E0
l / 1.5E0
COALESCE(l, 1.5E0)
f - ti
f / NULLIF(ti, 0)
COALESCE(f, ti)
f * ti
f >= ti
f - si
f / NULLIF(si, 0)
COALESCE(f, si)
f * si
f >= si
f - n
f / n
COALESCE(f, n)
f * n
f >= n
f - l
f / NULLIF(l, 0)
COALESCE(f, l)
f * l
f >= l
f - f
f / NULLIF(f, 0)
COALESCE(f, f)
f * f
f - d
f / NULLIF(d, 0)
COALESCE(f, d)
f * d
f - m
f / NULLIF(m, 0)
COALESCE(f, m)
f * m
f >= m
f - w
f / NULLIF(w, 0)
COALESCE(f, w)
f * w
f >= w
f - 3
f / 3
COALESCE(f, 3)
f * 3
f - 2.50
f / 2.50
COALESCE(f, 2.50)
f * 2.50
f - 1.5E0
f / 1.5E0
COALESCE(f, 1.5E0)
f * 1.5E0
d - ti
d / NULLIF(ti, 0)
COALESCE(d, ti)
d >= ti
d - si
d / NULLIF(si, 0)
COALESCE(d, si)
d >= si
d - n
d / n
COALESCE(d, n)
d >= n
d - l
d / NULLIF(l, 0)
COALESCE(d, l)
d >= l
d - f
d / NULLIF(f, 0)
COALESCE(d, f)
d * f
d >= f
d - d
d / NULLIF(d, 0)
COALESCE(d, d)
d - m
d / NULLIF(m, 0)
COALESCE(d, m)
d * m
d >= m
d - w
d / NULLIF(w, 0)
COALESCE(d, w)
d * w
d >= w
d - 3
d / 3
COALESCE(d, 3)
d - 2.50
d / 2.50
COALESCE(d, 2.50)
d * 2.50
d - 1.5E0
d / 1.5E0
COALESCE(d, 1.5E0)
m - ti
m / NULLIF(ti, 0)
COALESCE(m, ti)
MOD(m, NULLIF(ti, 0))
m * ti
m >= ti
m - si
m / NULLIF(si, 0)
COALESCE(m, si)
MOD(m, NULLIF(si, 0))
m * si
m >= si
m - n
m / n
COALESCE(m, n)
MOD(m, n)
m * n
m >= n
m - l
m / NULLIF(l, 0)
COALESCE(m, l)
MOD(m, NULLIF(l, 0))
m * l
m - f
m / NULLIF(f, 0)
COALESCE(m, f)
m * f
m - d
m / NULLIF(d, 0)
COALESCE(m, d)
m * d
m - m
m / NULLIF(m, 0)
COALESCE(m, m)
MOD(m, NULLIF(m, 0))
m * m
m - w
m / NULLIF(w, 0)
COALESCE(m, w)
MOD(m, NULLIF(w, 0))
m * w
m >= w
m - 3
m / 3
COALESCE(m, 3)
MOD(m, 3)
m * 3
m - 2.50
m / 2.50
COALESCE(m, 2.50)
MOD(m, 2.50)
m * 2.50
m - 1.5E0
m / 1.5E0
COALESCE(m, 1.5E0)
m * 1.5E0
w - ti
w / NULLIF(ti, 0)
COALESCE(w, ti)
MOD(w, NULLIF(ti, 0))
w * ti
w - si
w / NULLIF(si, 0)
COALESCE(w, si)
MOD(w, NULLIF(si, 0))
w * si
w - n
w / n
COALESCE(w, n)
MOD(w, n)
w * n
w - l
w / NULLIF(l, 0)
COALESCE(w, l)
MOD(w, NULLIF(l, 0))
w * l
w - f
w / NULLIF(f, 0)
COALESCE(w, f)
w * f
w - d
w / NULLIF(d, 0)
COALESCE(w, d)
w * d
w - m
w / NULLIF(m, 0)
COALESCE(w, m)
MOD(w, NULLIF(m, 0))
w * m
w - w
w / NULLIF(w, 0)
COALESCE(w, w)
MOD(w, NULLIF(w, 0))
w * w
w - 3
w / 3
COALESCE(w, 3)
MOD(w, 3)
w * 3
w - 2.50
w / 2.50
COALESCE(w, 2.50)
MOD(w, 2.50)
w * 2.50
w - 1.5E0
w / 1.5E0
COALESCE(w, 1.5E0)
w * 1.5E0
3 - ti
3 / NULLIF(ti, 0)
COALESCE(3, ti)
MOD(3, NULLIF(ti, 0))
3 >= ti
3 - si
3 / NULLIF(si, 0)
COALESCE(3, si)
MOD(3, NULLIF(si, 0))
3 >= si
3 - n
3 / n
COALESCE(3, n)
MOD(3, n)
3 >= n
3 - l
3 / NULLIF(l, 0)
COALESCE(3, l)
MOD(3, NULLIF(l, 0))
3 >= l
3 - f
3 / NULLIF(f, 0)
COALESCE(3, f)
3 * f
3 >= f
3 - d
3 / NULLIF(d, 0)
COALESCE(3, d)
3 >= d
3 - m
3 / NULLIF(m, 0)
COALESCE(3, m)
MOD(3, NULLIF(m, 0))
3 * m
3 >= m
3 - w
3 / NULLIF(w, 0)
COALESCE(3, w)
MOD(3, NULLIF(w, 0))
3 * w
3 >= w
2.50 - ti
2.50 / NULLIF(ti, 0)
COALESCE(2.50, ti)
MOD(2.50, NULLIF(ti, 0))
2.50 * ti
2.50 >= ti
2.50 - si
2.50 / NULLIF(si, 0)
COALESCE(2.50, si)
MOD(2.50, NULLIF(si, 0))
2.50 * si
2.50 >= si
2.50 - n
2.50 / n
COALESCE(2.50, n)
MOD(2.50, n)
2.50 * n
2.50 >= n
2.50 - l
2.50 / NULLIF(l, 0)
COALESCE(2.50, l)
MOD(2.50, NULLIF(l, 0))
2.50 * l
2.50 >= l
2.50 - f
2.50 / NULLIF(f, 0)
COALESCE(2.50, f)
2.50 * f
2.50 >= f
2.50 - d
2.50 / NULLIF(d, 0)
COALESCE(2.50, d)
2.50 * d
2.50 >= d
2.50 - m
2.50 / NULLIF(m, 0)
COALESCE(2.50, m)
MOD(2.50, NULLIF(m, 0))
2.50 * m
2.50 >= m
2.50 - w
2.50 / NULLIF(w, 0)
COALESCE(2.50, w)
MOD(2.50, NULLIF(w, 0))
2.50 * w
2.50 >= w
1.5E0 - ti
1.5E0 / NULLIF(ti, 0)
COALESCE(1.5E0, ti)
1.5E0 >= ti
1.5E0 - si
1.5E0 / NULLIF(si, 0)
COALESCE(1.5E0, si)
1.5E0 >= si
1.5E0 - n
1.5E0 / n
COALESCE(1.5E0, n)
1.5E0 >= n
1.5E0 - l
1.5E0 / NULLIF(l, 0)
COALESCE(1.5E0, l)
1.5E0 >= l
1.5E0 - f
1.5E0 / NULLIF(f, 0)
COALESCE(1.5E0, f)
1.5E0 * f
1.5E0 >= f
1.5E0 - d
1.5E0 / NULLIF(d, 0)
COALESCE(1.5E0, d)
1.5E0 >= d
1.5E0 - m
1.5E0 / NULLIF(m, 0)
COALESCE(1.5E0, m)
1.5E0 * m
1.5E0 >= m
1.5E0 - w
1.5E0 / NULLIF(w, 0)
COALESCE(1.5E0, w)
1.5E0 * w
1.5E0 >= w
