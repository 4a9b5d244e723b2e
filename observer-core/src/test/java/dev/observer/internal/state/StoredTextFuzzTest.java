package dev.observer.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.Position;
import dev.observer.internal.FuzzInput;
import dev.observer.internal.binding.BytesWithText;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.delivery.Lineage;
import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.entry.Contexts;
import dev.observer.internal.entry.Fields;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.include.Includes;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.support.ConfigurationException;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What consumers store and what users configure must read back, whatever the names. The tests run seeded inputs, and {@code .ci/fuzz} has Jazzer look for more. */
class StoredTextFuzzTest {

    private static final String ORIGIN = "test";

    static Stream<byte[]> seeds() {
        return FuzzInput.seeds(
                "a\"b\0\"c\".\"d\", \0 x = y AND z\0a,b!c d+%",
                "s.\"a.b\".c*",
                "a.x = b.y and \"a\".z = s.b.\"w = \"",
                "a]-[b\0[a], b",
                "ffffffffffffffff-1-999999999999999999",
                "12 mail=3 index=999999999");
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void aConsumersStateReadsBack(byte[] bytes) {
        List<String> texts = FuzzInput.texts(bytes, 4);
        List<TableName> tables =
                List.of(new TableName(texts.get(0), texts.get(1)), new TableName(texts.get(2), texts.get(3)));
        ByteBuffer numbers = ByteBuffer.wrap(Arrays.copyOf(bytes, 24));
        LogPosition position = new LogPosition(
                numbers.getLong(),
                Math.floorMod(numbers.getLong(), LogPosition.END),
                Math.floorMod(numbers.getLong(), LogPosition.END));
        List<Object> key = List.of(
                texts.get(0),
                bytes,
                position.epoch(),
                BigDecimal.valueOf(position.epoch(), bytes.length),
                BytesWithText.of(bytes, texts.get(1)));
        SnapshotCursor cursor = new SnapshotCursor(
                tables.subList(0, 1),
                tables,
                new SnapshotCursor.LastKey(
                        texts.get(2), Base64.getEncoder().encodeToString(Fields.encode(List.of(key)))),
                SnapshotCursor.Beyond.ROWS,
                position.transaction(),
                position.ordinal());
        ToldGaps gaps = new ToldGaps(position, LogPosition.after(1, 2), Set.copyOf(tables));
        Backfill backfill = new Backfill(Set.copyOf(tables), position);
        List<DeclaredFilter> filters =
                List.of(new DeclaredFilter(texts, List.of()), new DeclaredFilter(List.of(), texts));
        Map<String, String> context = Map.of(texts.get(0), texts.get(1), texts.get(0) + texts.get(2), texts.get(3));

        assertThat(SnapshotCursor.decode(SnapshotCursor.encode(cursor))).isEqualTo(cursor);
        assertThat(cursor.lastKey().values().toArray()).isEqualTo(key.toArray());
        assertThat(ToldGaps.decode(gaps.encode())).isEqualTo(gaps);
        assertThat(Backfill.decode(backfill.encode())).isEqualTo(backfill);
        assertThat(DeclaredFilter.decode(DeclaredFilter.encode(filters))).isEqualTo(filters);
        assertThat(Pairs.decode(Pairs.encode(context))).isEqualTo(context);
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void settingsAndPositionsAreRefusedOrReadBack(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        List<String> names = FuzzInput.texts(bytes, 4);
        List<String> quoted = names.stream().map(SqlText::quote).toList();
        List<TablePattern> root = List.of(TablePattern.parse(ORIGIN, "root"));
        String equation = "%s.%s = %s.%s".formatted(quoted.toArray());

        assertThat(NamePattern.splitLists(List.of(String.join(", ", quoted)))).isEqualTo(quoted);
        assertThat(Includes.parse(ORIGIN, root, List.of(equation + " AND " + equation))
                        .entries()
                        .get(0)
                        .equations())
                .hasSize(2)
                .allSatisfy(read -> assertThat(List.of(
                                read.left().table().table().text(), read.left().column(),
                                read.right().table().table().text(),
                                        read.right().column()))
                        .isEqualTo(names));
        FuzzInput.unlessRefused(ConfigurationException.class, () -> Includes.parse(ORIGIN, root, List.of(text)))
                .ifPresent(includes -> assertThat(includes.tables()).noneMatch(TablePattern::hasWildcard));
        FuzzInput.unlessRefused(ConfigurationException.class, () -> ColumnPattern.parse(ORIGIN, text))
                .map(column -> new Claim(List.of(column.table()), List.of(), List.of(), List.of(column)))
                .ifPresent(claim -> assertThat(Claim.decode(claim.encode())).hasToString(claim.toString()));
        FuzzInput.unlessRefused(IllegalArgumentException.class, () -> Position.parse(text))
                .map(LogPosition::of)
                .ifPresent(position ->
                        assertThat(LogPosition.of(position.position())).isEqualTo(position));
        Lineage.in(Map.of(Contexts.LINEAGE, text))
                .ifPresent(
                        lineage -> assertThat(lineage.through("a").rounds("a")).isPositive());

        // A replica's destination depends on its database, and not on its login.
        String value = URLEncoder.encode(text.replace('_', '-'), UTF_8);
        assertThat(replica("//host/db?user=" + value + "&currentSchema=s&password=" + value))
                .isEqualTo(replica("//host/db?currentSchema=s"))
                .isNotEqualTo(replica("//host/db?currentSchema=s2" + value))
                .isNotEqualTo(replica("//host/db2" + value + "?currentSchema=s"));
    }

    @Test
    void aControlCharacterIsNoName() {
        assertThatThrownBy(() -> TablePattern.parse(ORIGIN, "s.\u0001")).isInstanceOf(ConfigurationException.class);
    }

    private static ConsumerSpec replica(String address) {
        TableFilter tables = new TableFilter(List.of(TablePattern.parse(ORIGIN, "t")), List.of());
        return new ReplicaSpec(
                        "r", "jdbc:postgresql:" + address, null, null, tables, List.of(), "", "", false, false, "")
                .consumer();
    }

    /** The old text had no escape for a line break, and none but quotes for commas and brackets. */
    @MethodSource("seeds")
    @ParameterizedTest
    void theFirstFormatsDeclarationsAreConverted(byte[] bytes) throws SQLException {
        List<String> texts = FuzzInput.texts(bytes, 2).stream()
                .map(text -> text.replace('\n', ' '))
                .toList();
        List<TablePattern> patterns = texts.stream()
                .map(text -> FuzzInput.unlessRefused(
                                ConfigurationException.class, () -> TablePattern.parse(ORIGIN, text))
                        .filter(plain -> text.chars().noneMatch(c -> ",[]".indexOf(c) >= 0))
                        .orElseGet(() -> TablePattern.parse(ORIGIN, SqlText.quote(text))))
                .toList();
        List<TableFilter> filters =
                List.of(new TableFilter(patterns, List.of()), new TableFilter(patterns.subList(0, 1), patterns));
        String insert = "INSERT INTO @consumer VALUES (?, ?, 1, 0, 7, 5, 0, '', 3, 'ACTIVE', NULL, 0)";
        try (MemoryState state = MemoryState.inFormatOne()) {
            state.execute(
                    insert,
                    "index",
                    filters.stream()
                            .map(filter -> filter.included() + "-" + filter.excluded())
                            .collect(joining()));
            state.execute(insert, "damaged", texts.get(0));
            state.migrate();

            assertThat(new DeclarationTable(state)
                            .isStored(new ConsumerSpec(ConsumerSpec.Kind.LISTENER, "index", filters, true)))
                    .as("%s", filters)
                    .isTrue();
        }
        List<String> stored = patterns.stream().map(TablePattern::toString).toList();
        assertThat(ClaimConversion.decode(Fields.encode(List.of(List.of(List.of(stored, List.of())), List.of()))))
                .singleElement()
                .satisfies(claim -> assertThat(claim.included()).hasToString(stored.toString()));
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzAConsumersStateReadsBack(byte[] bytes) throws Exception {
        aConsumersStateReadsBack(bytes);
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzSettingsAndPositionsAreRefusedOrReadBack(byte[] bytes) throws Exception {
        settingsAndPositionsAreRefusedOrReadBack(bytes);
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzTheFirstFormatsDeclarationsAreConverted(byte[] bytes) throws Exception {
        theFirstFormatsDeclarationsAreConverted(bytes);
    }
}
