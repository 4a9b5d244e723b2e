package dev.observer.internal.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.Operation;
import dev.observer.internal.FuzzInput;
import dev.observer.internal.entry.Fields;
import dev.observer.internal.mysql.catalog.Alteration;
import dev.observer.internal.mysql.catalog.Cascade;
import dev.observer.internal.mysql.catalog.DdlParser;
import dev.observer.internal.mysql.catalog.PartitionRemoval;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.catalog.Tokens;
import dev.observer.internal.mysql.catalog.Writes;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.mysql.value.Bytes;
import dev.observer.internal.schema.TableName;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The readers of the binary log: of rows, GTIDs and statements. A RuntimeException is a refusal, which the relay makes a gap.
 * The tests run seeded inputs, and {@code .ci/fuzz} has Jazzer look for more.
 */
class BinlogFuzzTest {

    private static final Collations COLLATIONS = new Collations(Map.of(8, "latin1", 45, "utf8mb4", 63, "binary"));

    /** The length of a table map, that map, and a row: INT, DECIMAL(4, 2), VARCHAR(9), JSON and TIME(1). */
    private static final byte[] ROW = HexFormat.of()
            .parseHex("2e" + "0100000000000000" + "016400" + "017400" + "0503f60ff513" + "06040209000401" + "1f"
                    + "010100" + "020108" + "040a01610162016301640165"
                    + "0100000000000000" + "051f" + "00" + "07000000" + "8132" + "0178" + "080000000201000700040100"
                    + "80100132");

    static Stream<byte[]> seeds() {
        Random random = new Random(20261227);
        return Stream.concat(
                Stream.of(ROW),
                Stream.generate(() -> {
                            byte[] changed = ROW.clone();
                            changed[random.nextInt(changed.length)] = (byte) random.nextInt();
                            return changed;
                        })
                        .limit(200));
    }

    private static List<Object> decode(byte[] bytes) {
        int end = 1 + (bytes[0] & 0xff);
        TableMap map =
                TableMap.of(new BinlogEvent(19, 0, 0, Arrays.copyOfRange(bytes, 1, end), true), COLLATIONS, false);
        List<Object> values = new ArrayList<>();
        RowsEvent.of(new BinlogEvent(23, 0, 0, Arrays.copyOfRange(bytes, end, bytes.length), true))
                .read(map, new BitSet(), (before, after) -> values.addAll(Arrays.asList(after)));
        return values;
    }

    @Test
    void theSeedIsARow() {
        assertThat(decode(ROW)).hasToString("[7, 1.50, x, [true], PT1H1.5S]");
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void rowsAreRefusedOrCanBeStored(byte[] bytes) {
        List<Object> values;
        try {
            values = decode(bytes);
        } catch (RuntimeException refused) {
            return;
        }
        List<Object> present = values.stream().filter(Objects::nonNull).toList();
        assertThat(Fields.decode(Fields.encode(List.of(present)))
                        .list(0, Object.class)
                        .toArray())
                .isEqualTo(present.toArray());
    }

    static Stream<byte[]> texts() {
        return FuzzInput.seeds(
                "a`b\0it's \\\0 DROP TABLE u",
                "/*!a*/\0/*!\0/*!",
                "CREATE TABLE t (a INT REFERENCES p (id) ON DELETE CASCADE, CONSTRAINT k FOREIGN KEY (a) REFERENCES s.p (id))",
                "SET STATEMENT a = 1 FOR ALTER TABLE t CHANGE a b INT AFTER c, ADD (d INT, e INT), RENAME COLUMN c TO a, DROP f",
                "UPDATE (t a JOIN (SELECT 1) b), u PARTITION (p) SET a.v = 1; DELETE a.* FROM t AS a; LOAD DATA REPLACE INTO TABLE t",
                "RENAME TABLE a TO b, c TO s.d",
                "ALTER TABLE t DROP PARTITION IF EXISTS a, b");
    }

    /** Each pair of bytes is a run of numbers, of one of two servers and one of two tags. */
    @MethodSource("texts")
    @ParameterizedTest
    void gtidSetsKeepTheirNumbersAsTextAndAsBytes(byte[] bytes) throws IOException {
        Map<String, BitSet> numbers = new TreeMap<>();
        List<String> runs = new ArrayList<>();
        for (int i = 0; i + 1 < bytes.length; i += 2) {
            String source = new UUID(bytes[i] & 1, 7) + ((bytes[i] & 2) == 0 ? "" : ":tag");
            int first = 1 + (bytes[i + 1] & 0xff);
            int last = first + (bytes[i] >> 2 & 15);
            numbers.computeIfAbsent(source, none -> new BitSet()).set(first, last + 1);
            runs.add(source + ":" + first + (last == first ? "" : "-" + last));
        }
        GtidSet set = GtidSet.parse(String.join(",\n", runs));
        byte[] request = set.requestForOthers(1).toByteArray();
        BinlogPosition position = new BinlogPosition(new String(bytes, UTF_8), "log.000001", 1, 4, set.toString());

        assertThat(set).hasToString(gtids(numbers));
        assertThat(GtidSet.parse(BinlogPosition.parse(position.text()).gtids())).hasToString(set.toString());
        assertThat(BinlogPosition.parse(position.text())).isEqualTo(position);
        assertThat(GtidSet.read(new Bytes(request).skip(23))).hasToString(set.toString());
        FuzzInput.unlessRefused(RuntimeException.class, () -> GtidSet.read(new Bytes(bytes)));
    }

    private static String gtids(Map<String, BitSet> numbers) {
        Map<String, String> byServer = new TreeMap<>();
        numbers.forEach((source, set) -> {
            StringBuilder text = new StringBuilder(source.substring(36));
            for (int first = set.nextSetBit(0); first >= 0; first = set.nextSetBit(set.nextClearBit(first))) {
                text.append(':').append(first).append('-').append(set.nextClearBit(first) - 1);
            }
            byServer.merge(source.substring(0, 36), text.toString(), String::concat);
        });
        return byServer.entrySet().stream()
                .map(server -> server.getKey() + server.getValue())
                .collect(joining(","));
    }

    @MethodSource("texts")
    @ParameterizedTest
    void noNameOrStringOrCommentMisleadsTheReadersOfStatements(byte[] bytes) throws SQLException {
        List<String> texts = FuzzInput.texts(bytes, 3);
        String name = texts.get(0);
        TableName table = new TableName("s", name);
        Function<String, Tokens> statement = form -> Tokens.of(
                form.formatted(
                        MysqlSyntax.quote(name),
                        "'" + texts.get(1).replace("\\", "\\\\").replace("'", "\\'") + "'",
                        "/* " + texts.get(2).replace("*/", "* /") + " */"),
                MysqlSyntax.SYNTAX);

        assertThat(effects(statement.apply("%3$s RENAME TABLE t TO %1$s")))
                .containsExactly(new TableName("s", "t"), table);
        assertThat(Writes.in(statement.apply("SET @a = %2$s, @b = 1--1; %3$s DELETE FROM %1$s WHERE v = %2$s"), "s"))
                .containsExactly(new Writes.Write(table, Operation.DELETE));
        assertThat(PartitionRemoval.of(statement.apply("ALTER TABLE %1$s %3$s DROP PARTITION %1$s"), "s"))
                .isEqualTo(new PartitionRemoval(table, List.of(name)));
        DdlParser.Definition created = (DdlParser.Definition) effects(
                        statement.apply(
                                "CREATE TABLE t (%1$s INT COMMENT %2$s, %3$s FOREIGN KEY (%1$s) REFERENCES %1$s (id) ON DELETE CASCADE)"))
                .get(1);
        TableDefinition shape = created.shape().withCascades(created.cascades());
        assertThat(shape.columns()).containsExactly(name);
        assertThat(shape.cascades()).map(Cascade::parent).containsExactly(table);
        assertThat(TableDefinition.decode(shape.encode())).isEqualTo(shape);
        Alteration altered =
                (Alteration) effects(statement.apply("ALTER TABLE t COMMENT %2$s, %3$s /*!50100 DROP COLUMN %1$s */"))
                        .get(1);
        assertThat(altered.apply(shape).columns()).isEmpty();
    }

    /** The server has accepted what is in its log, so it is never nested as deeply as a longer text could be. */
    @MethodSource("texts")
    @ParameterizedTest
    void anyStatementIsReadAndLeavesADefinitionThatCanBeStored(byte[] bytes) throws SQLException {
        Tokens statement = Tokens.of(new String(bytes, 0, Math.min(bytes.length, 500), UTF_8), MysqlSyntax.SYNTAX);
        Writes.in(statement, "s");
        PartitionRemoval.of(statement.withoutSettings(), "s");
        TableDefinition shape = TableDefinition.of(List.of("a", "c", "f"));
        for (Object effect : effects(statement)) {
            if (effect instanceof Alteration alteration) {
                shape = alteration.apply(shape).withCascades(alteration.addedCascades());
            } else if (effect instanceof DdlParser.Definition definition) {
                shape = definition.shape().withCascades(definition.cascades());
            }
        }

        assertThat(TableDefinition.decode(shape.encode())).isEqualTo(shape);
    }

    /** The arguments of all its effects. */
    private static List<Object> effects(Tokens statement) throws SQLException {
        List<Object> all = new ArrayList<>();
        DdlParser.parse(statement, "s", (DdlParser.Effects) Proxy.newProxyInstance(
                DdlParser.class.getClassLoader(),
                new Class<?>[] {DdlParser.Effects.class},
                (proxy, method, arguments) -> all.addAll(List.of(arguments))));
        return all;
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzRowsAreRefusedOrCanBeStored(byte[] bytes) throws Exception {
        rowsAreRefusedOrCanBeStored(bytes);
    }

    @Tag("fuzz")
    @MethodSource("texts")
    @FuzzTest(maxDuration = "45s")
    void fuzzGtidSetsKeepTheirNumbersAsTextAndAsBytes(byte[] bytes) throws Exception {
        gtidSetsKeepTheirNumbersAsTextAndAsBytes(bytes);
    }

    @Tag("fuzz")
    @MethodSource("texts")
    @FuzzTest(maxDuration = "45s")
    void fuzzNoNameOrStringOrCommentMisleadsTheReadersOfStatements(byte[] bytes) throws Exception {
        noNameOrStringOrCommentMisleadsTheReadersOfStatements(bytes);
    }

    @Tag("fuzz")
    @MethodSource("texts")
    @FuzzTest(maxDuration = "45s")
    void fuzzAnyStatementIsReadAndLeavesADefinitionThatCanBeStored(byte[] bytes) throws Exception {
        anyStatementIsReadAndLeavesADefinitionThatCanBeStored(bytes);
    }
}
