package dev.observer.mysql;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A column of some type, and SQL for random values of it that favour the edges. */
record RandomColumn(String type, Supplier<String> value) {

    private static final String UNICODE = "a Z'\"\\\n\t\u0001é€日😀";

    /** Every type that both servers have, and each one's own. */
    static List<RandomColumn> all(Random random, boolean mariadb) {
        List<RandomColumn> columns = new ArrayList<>();
        Map.of("TINYINT", 8, "SMALLINT", 16, "MEDIUMINT", 24, "INT", 32, "BIGINT", 64).entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .forEach(type -> {
                    int bits = type.getValue();
                    columns.add(new RandomColumn(
                            type.getKey(),
                            () -> whole(random, bits)
                                    .subtract(BigInteger.TWO.pow(bits - 1))
                                    .toString()));
                    columns.add(new RandomColumn(
                            type.getKey() + " UNSIGNED",
                            () -> whole(random, bits).toString()));
                });
        int precision = 1 + random.nextInt(65);
        int scale = random.nextInt(Math.min(precision, 30) + 1);
        int bits = 2 + random.nextInt(63);
        columns.addAll(List.of(
                new RandomColumn("TINYINT(1)", () -> pick(random, "0", "1", "7")),
                new RandomColumn("YEAR", () -> pick(random, "0", "1901", "2026", "2155")),
                new RandomColumn("DECIMAL(" + precision + ", " + scale + ")", () -> decimal(random, precision, scale)),
                new RandomColumn("DECIMAL(10, 2)", () -> decimal(random, 10, 2)),
                new RandomColumn("FLOAT", () -> random.nextFloat(-1, 1) + "e" + random.nextInt(-30, 30)),
                new RandomColumn("DOUBLE", () -> real(random)),
                new RandomColumn("BIT(1)", () -> pick(random, "0", "1")),
                new RandomColumn("BIT(" + bits + ")", () -> whole(random, bits).toString()),
                new RandomColumn("ENUM('a', 'é', 'x,y')", () -> pick(random, "1", "2", "3", "'none'")),
                new RandomColumn("ENUM(" + labels(300) + ") CHARACTER SET latin1", () -> "" + random.nextInt(1, 301)),
                new RandomColumn(
                        "SET(" + labels(40) + ")", () -> whole(random, 40).toString()),
                new RandomColumn("GEOMETRY", () -> "point(" + real(random) + ", 1)"),
                new RandomColumn(
                        "JSON", () -> mariadb ? "json_array(" + text(random, UNICODE) + ")" : json(random, 0))));
        columns.addAll(times(random));
        columns.addAll(strings(random));
        if (mariadb) {
            columns.add(new RandomColumn(
                    "UUID",
                    () -> pick(
                            random,
                            "'123e4567-e89b-12d3-a456-426614174000'",
                            "'00000000-0000-4000-8000-000000000000'")));
            columns.add(new RandomColumn("INET6", () -> pick(random, "'::1'", "'2001:db8::'")));
        }
        Collections.shuffle(columns, random);
        return columns;
    }

    private static List<RandomColumn> times(Random random) {
        List<RandomColumn> columns = new ArrayList<>();
        Supplier<String> date = () -> pick(
                random,
                "0000-00-00",
                "2020-00-31",
                "2021-02-30",
                "1000-01-01",
                "1582-10-10",
                "2024-02-29",
                "9999-12-30");
        Supplier<String> rest = () -> pick(
                        random,
                        ":00:00",
                        ":59:59.999999",
                        ":00:00.000001",
                        ":%02d:07.%06d".formatted(random.nextInt(60), random.nextInt(1_000_000)))
                + "'";
        columns.add(new RandomColumn("DATE", () -> "'" + date.get() + "'"));
        for (int digits = 0; digits <= 6; digits++) {
            columns.add(new RandomColumn(
                    "TIME(" + digits + ")",
                    () -> "'" + pick(random, "", "-") + pick(random, "00", "23", "837") + rest.get()));
            columns.add(new RandomColumn(
                    "DATETIME(" + digits + ")", () -> "'" + date.get() + " " + random.nextInt(24) + rest.get()));
            columns.add(new RandomColumn(
                    "TIMESTAMP(" + digits + ")",
                    () -> random.nextInt(5) == 0
                            ? "0"
                            : "'" + pick(random, "1970-01-02", "2026-03-29", "2038-01-18") + " 02" + rest.get()));
        }
        return columns;
    }

    private static List<RandomColumn> strings(Random random) {
        List<RandomColumn> columns = new ArrayList<>();
        for (String type : List.of(
                "CHAR(9)", "CHAR(200)", "VARCHAR(9)", "VARCHAR(300)", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT")) {
            columns.add(new RandomColumn(type, () -> text(random, UNICODE)));
        }
        for (String type :
                List.of("BINARY(8)", "VARBINARY(8)", "VARBINARY(300)", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB")) {
            columns.add(new RandomColumn(type, () -> bytes(random)));
        }
        for (String charset :
                List.of("utf8mb3", "ascii", "utf16", "utf32", "latin2", "cp1251", "koi8r", "gbk", "sjis", "euckr")) {
            columns.add(new RandomColumn(
                    pick(random, "CHAR(9)", "VARCHAR(9)", "TEXT") + " CHARACTER SET " + charset,
                    () -> text(random, "a éя日")));
        }
        columns.add(new RandomColumn("VARCHAR(9) CHARACTER SET latin1", () -> bytes(random)));
        return columns;
    }

    private static String json(Random random, int depth) {
        Function<Supplier<String>, String> some =
                item -> Stream.generate(item).limit(random.nextInt(4)).collect(Collectors.joining(", "));
        return switch (random.nextInt(depth == 0 ? 2 : 0, depth < 3 ? 14 : 10) + (depth == 0 ? 10 : 0)) {
            case 0 -> pick(random, "NULL", "true", "false");
            case 1 -> whole(random, pick(random, 15, 17, 33, 64)).toString();
            case 2 -> whole(random, pick(random, 15, 17, 33, 63)).negate().toString();
            case 3 -> real(random);
            case 4 -> decimal(random, 20, 5);
            case 5 -> text(random, UNICODE);
            case 6 ->
                pick(random, "DATE '2024-02-29'", "TIME '-837:01:02.5'", "TIMESTAMP '2024-02-29 01:02:03.000004'");
            case 7 -> pick(random, "x'00ff'", "cast(repeat('x', 100) AS BINARY)");
            case 8 -> "repeat('x', " + pick(random, 200, 70_000) + ")";
            case 9 -> pick(random, "1e15", "1e14", "1e-15", "1e-16", "0e0", "2e23", "5e-324", "100e0");
            case 10, 12, 14, 16, 18 -> "json_array(" + some.apply(() -> json(random, depth + 1)) + ")";
            default -> "json_object(" + some.apply(() -> text(random, UNICODE) + ", " + json(random, depth + 1)) + ")";
        };
    }

    private static BigInteger whole(Random random, int bits) {
        return pick(
                random,
                BigInteger.ZERO,
                BigInteger.TWO.pow(bits).subtract(BigInteger.ONE),
                BigInteger.TWO.pow(bits - 1),
                new BigInteger(bits, random));
    }

    private static String decimal(Random random, int precision, int scale) {
        BigInteger limit = BigInteger.TEN.pow(precision);
        BigInteger digits = pick(
                random,
                BigInteger.ZERO,
                BigInteger.ONE,
                limit.subtract(BigInteger.ONE),
                new BigInteger(256, random).mod(limit));
        return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale).toPlainString();
    }

    private static String real(Random random) {
        return String.format(
                Locale.ROOT,
                "%.17fe%d",
                random.nextDouble(-1, 1),
                pick(random, 0, random.nextInt(-20, 20), random.nextInt(-290, 290)));
    }

    private static String text(Random random, String alphabet) {
        int[] letters = alphabet.codePoints().toArray();
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(9), 0, letters.length).forEach(i -> text.appendCodePoint(letters[i]));
        return "_utf8mb4 x'" + HexFormat.of().formatHex(text.toString().getBytes(StandardCharsets.UTF_8)) + "'";
    }

    private static String bytes(Random random) {
        byte[] bytes = new byte[random.nextInt(7)];
        random.nextBytes(bytes);
        return "x'" + HexFormat.of().formatHex(bytes) + pick(random, "", "00", "20", "8190") + "'";
    }

    private static String labels(int count) {
        return IntStream.range(0, count).mapToObj(i -> "'é" + i + "'").collect(Collectors.joining(", "));
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
