package dev.observer.internal.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.internal.schema.RowFactory;
import dev.observer.support.PostgresDatabase;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The row decoders must read back what the server writes, and survive what it does not. The tests run seeded inputs, and {@code .ci/fuzz} has Jazzer look for more. */
class DecoderFuzzTest {
    private static PostgresDatabase postgres;
    private static SingleConnectionDataSource connection;
    private static JdbcTemplate server;

    @BeforeAll
    static void connect() {
        postgres = new PostgresDatabase();
        connection = new SingleConnectionDataSource(postgres.url() + "&binaryTransfer=false", true);
        server = new JdbcTemplate(connection);
        server.execute("SET TimeZone = 'UTC'; SET extra_float_digits = 1");
    }

    @AfterAll
    static void close() {
        connection.destroy();
        postgres.close();
    }

    static Stream<byte[]> seeds() {
        Random random = new Random(20261225);
        Stream<byte[]> texts =
                Stream.of("a\0\0NULL", "(\",\\)\0{ }\0", "[1:1]={{\"a\"}}").map(text -> text.getBytes(UTF_8));
        return Stream.concat(
                texts,
                Stream.generate(() -> ByteBuffer.allocate(16)
                                .putLong(random.nextLong())
                                .putLong(random.nextLong())
                                .array())
                        .limit(20));
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void readsTheServersRowsAndArrays(byte[] bytes) {
        // A NUL cannot be stored, so it parts the values.
        List<String> values = Arrays.asList(Arrays.copyOf(new String(bytes, UTF_8).split("\0", -1), 3));
        String text = server.queryForObject(
                "SELECT ROW(a, b, c, ARRAY[[a, b], [c, a]])::text FROM (VALUES (?::text, ?::text, ?::text)) v(a, b, c)",
                String.class,
                values.toArray());
        List<String> fields = RowTextParser.row(text);
        assertThat(fields.subList(0, 3)).isEqualTo(values);
        assertThat(ValueDecoders.of("text[,]").apply(fields.get(3)))
                .isEqualTo(List.of(values.subList(0, 2), Arrays.asList(values.get(2), values.get(0))));
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void readsNumbersAndTimesAsTheDriverDoesAndWritesThemBack(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(Arrays.copyOf(bytes, 16));
        long bits = in.getLong();
        int days = Math.floorMod(in.getInt(), 100_000_000) - 2_440_000;
        String time = "(date '1970-01-01' + " + days + " + interval '"
                + BigDecimal.valueOf(Math.floorMod(bits, 86_400_000_000L), 6).toPlainString() + " seconds')";
        Map<String, Class<?>> types = Map.of(
                "'" + Double.longBitsToDouble(bits) + "'::float8",
                Double.class,
                "'" + Float.intBitsToFloat((int) bits) + "'::float4",
                Float.class,
                "'" + bits + "e" + in.get() + "'::numeric",
                BigDecimal.class,
                time + "::date",
                LocalDate.class,
                time + "::time",
                LocalTime.class,
                time + "::timestamp",
                LocalDateTime.class,
                time + "::timestamptz",
                OffsetDateTime.class);
        types.forEach((value, javaType) -> server.query("SELECT " + value, row -> {
            String type = value.substring(value.lastIndexOf(':') + 1);
            Object decoded = ValueDecoders.of(type).apply(row.getString(1));
            assertThat(decoded).as(row.getString(1)).isInstanceOf(javaType);
            // The driver cannot read a year of more than four digits in every type.
            if (days > -719_162 && days < 2_932_000) {
                assertThat(decoded).isEqualTo(row.getObject(1, javaType));
            }
            assertThat(server.queryForObject(
                            "SELECT ?::" + type + " = " + value,
                            Boolean.class,
                            PostgresLiterals.of(type, decoded, RowFactory.PLAIN)))
                    .as(value)
                    .isTrue();
        }));
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void anyTextIsDecodedOrKeptOrRefused(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        for (String type : List.of(
                "bool", "int8", "numeric", "bytea", "uuid", "date", "time", "timestamptz", "int4[,]", "text[,][,]")) {
            assertThat(ValueDecoders.of(type).apply(text)).isNotNull();
        }
        assertThat(catchThrowable(() -> RowTextParser.row(text)))
                .satisfiesAnyOf(
                        none -> assertThat(none).isNull(),
                        refusal -> assertThat(refusal).isInstanceOf(IllegalArgumentException.class));
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzReadsTheServersRowsAndArrays(byte[] bytes) throws Exception {
        readsTheServersRowsAndArrays(bytes);
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzReadsNumbersAndTimesAsTheDriverDoesAndWritesThemBack(byte[] bytes) throws Exception {
        readsNumbersAndTimesAsTheDriverDoesAndWritesThemBack(bytes);
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzAnyTextIsDecodedOrKeptOrRefused(byte[] bytes) throws Exception {
        anyTextIsDecodedOrKeptOrRefused(bytes);
    }
}
