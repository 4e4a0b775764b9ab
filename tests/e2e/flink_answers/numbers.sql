-- Literals and arithmetic
7 / 2
-7 / 2
7 % -3
MOD(-7, 3)
7 / 2.0
2 / 3.0
1.0 / 3
1.10 * 2.5
0.1 + 0.2
0.1E0 + 0.2E0
0.05
.5
5.
100.00
0.000
1e2
2147483647
2147483648
-2147483648
9223372036854775807
12345678901234567890
1 / 0
1 % 0
1.0 / 0
2147483647 + 1
1 + CAST(NULL AS INT)
10 - 2 * 3 + 8 / 4
- (-3)
5.5 % 2
5 % 2.5
5.5E0 % 2
1 + '2'
'1.5' * 2
99999999999999999999999999999999999999 + 1
CAST(1 AS DECIMAL(38, 0)) / 3
CAST(1.5 AS DECIMAL(38, 18)) * CAST(2.5 AS DECIMAL(38, 18))
CAST(100 AS TINYINT) + CAST(27 AS TINYINT)
-- Math
ABS(-1.50)
ABS(-2147483647)
POWER(2, 10)
POWER(2.5, 2)
POWER(4, -0.5)
SQRT(2)
EXP(1)
LN(10)
LOG(10)
LOG(2, 8)
LOG(10, 1000)
LOG2(8)
LOG2(10)
LOG10(1000)
PI()
PI
E()
COT(1)
ATAN2(1, 2)
DEGREES(PI())
RADIANS(180)
SIGN(-5)
SIGN(-2.50)
SIGN(0E0)
CEIL(1.2)
CEILING(-1.2)
FLOOR(-1.5)
FLOOR(9.99E0)
CEIL(0.5)
ROUND(2.5)
ROUND(-2.5)
ROUND(1.005, 2)
ROUND(1.005E0, 2)
ROUND(1234.567, -2)
ROUND(1255, -1)
ROUND(9.99, 1)
ROUND(1.5, 4)
ROUND(0.05, 1)
TRUNCATE(42.324, 2)
TRUNCATE(42.324)
TRUNCATE(-42.987E0, 1)
TRUNCATE(1299, -2)
TRUNCATE(1299.9, -2)
BIN(12)
BIN(-1)
HEX(255)
HEX(-1)
HEX('hello,world')
UNHEX('466C696E6B')
UNHEX('146')
UNHEX('zz')
UNHEX('')
RAND(1)
RAND_INTEGER(1, 100)
RAND() BETWEEN 0 AND 1
RAND_INTEGER(10) BETWEEN 0 AND 9
CHAR_LENGTH(UUID())
ABS('-3')
SQRT('4')
ROUND('1.55', 1)
FROM nums
ti + ti
ti * si
si - i
i + l
l - 1
i / n
l / n
ti / n
i % n
MOD(l, n)
MOD(l, 7)
MOD(ti, 300)
l % 7
m % 3
m % n
w % m
i / 2
i / -2
i / 2.0
i * 1.5
i + f
l * f
f * f
f / 2
f + d
f * 2.0
d / n
d / 0
d % 2
m + m
m - i
m * m
m * n
m / 3
m / n
n / 7.0
m / 0.07
m * d
m + f
l + m
l * m
w + w
w + l
w * 2
w * m
w * w
w / 3
w / 7.5
(m * 100) / 3 + 1
m * m * m * m
-ti
-m
-d
+i
i / (n - n)
l * l
ABS(ti)
ABS(l)
ABS(f)
ABS(m)
SIGN(ti)
SIGN(i)
SIGN(l)
SIGN(f)
SIGN(d)
SIGN(m)
SIGN(w)
CEIL(i)
CEIL(f)
CEIL(d)
CEIL(m)
CEIL(w)
FLOOR(f)
FLOOR(d)
FLOOR(m)
FLOOR(w)
ROUND(f)
ROUND(f, 1)
ROUND(d)
ROUND(d, 2)
ROUND(d, n)
ROUND(m)
ROUND(m, 1)
ROUND(m, -1)
ROUND(m, 5)
ROUND(w, 3)
ROUND(i, -1)
ROUND(l, -3)
ROUND(si, -2)
ROUND(m / 3, 2)
TRUNCATE(d, 2)
TRUNCATE(d)
TRUNCATE(f, 1)
TRUNCATE(m, 1)
TRUNCATE(m, -1)
TRUNCATE(w, 4)
TRUNCATE(i, -2)
TRUNCATE(l, n)
SQRT(i)
SQRT(m)
LN(d)
LOG(i)
LOG(n, i)
LOG2(i)
LOG10(m)
EXP(n)
POWER(i, n)
POWER(d, 0.5)
POWER(m, 2)
SIN(d)
COS(i)
TAN(f)
COT(n)
ASIN(f)
ACOS(f)
ATAN(m)
ATAN2(d, i)
SINH(n)
COSH(n)
TANH(d)
DEGREES(d)
RADIANS(i)
BIN(i)
BIN(l)
HEX(i)
HEX(l)
HEX(ti)
RAND(7)
RAND_INTEGER(7, 1000)
RAND_INTEGER(3, 64)
RAND(id)
HASH_CODE(i)
HASH_CODE(l)
