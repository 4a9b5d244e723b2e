package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers.State;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import dev.observer.support.Backend;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;

/** Methods that take a {@code Set} of keys, and the tables that they include. */
@OnDatabases
class IncludeContract extends ContractTest {

    private static final String ALL = "pet, t, kind, pet_tag, tag";

    static class Keys<K> {
        private final BlockingQueue<Set<K>> calls = new LinkedBlockingQueue<>();
        final AtomicInteger largest = new AtomicInteger();

        void hear(Set<K> keys) {
            largest.accumulateAndGet(keys.size(), Math::max);
            calls.add(keys);
        }

        List<K> take() {
            List<Set<K>> taken = new ArrayList<>();
            calls.drainTo(taken);
            return taken.stream().flatMap(Set::stream).toList();
        }
    }

    static class Live extends Keys<Integer> {
        @ChangeListener(tables = "${root:owner}", include = "${include:" + ALL + "}")
        void on(Set<Integer> keys) {
            hear(keys);
        }
    }

    static class Durable extends Keys<Integer> {
        @ChangeListener(tables = "owner", include = ALL, durable = "plain")
        void on(Set<Integer> keys) {
            hear(keys);
        }
    }

    static class Signalled extends Keys<Integer> {
        final AtomicInteger snapshots = new AtomicInteger();

        void count(SnapshotSignal signal) {
            assertThat(signal.tables()).containsExactly("owner");
            snapshots.addAndGet(signal.kind() == SnapshotSignal.Kind.STARTED ? 1 : 0);
        }
    }

    static class Copy extends Signalled {
        @ChangeListener(tables = "owner", include = ALL, durable = "copy", snapshot = true)
        void on(Set<Integer> keys) {
            hear(keys);
        }

        @ChangeListener(durable = "copy")
        void on(SnapshotSignal signal) {
            count(signal);
        }
    }

    static class LiveCopy extends Signalled {
        @ChangeListener(tables = "owner", include = ALL, snapshot = true)
        void on(Set<Integer> keys) {
            hear(keys);
        }

        @ChangeListener
        void on(SnapshotSignal signal) {
            count(signal);
        }
    }

    /** The table {@code t} holds the visits. */
    @BeforeEach
    void createTables() {
        database.execute(
                "CREATE TABLE owner (id INTEGER PRIMARY KEY, v INTEGER)",
                "CREATE TABLE kind (id INTEGER PRIMARY KEY, v INTEGER)",
                "CREATE TABLE tag (id INTEGER PRIMARY KEY, v INTEGER)",
                "CREATE TABLE pet (id INTEGER PRIMARY KEY, owner_id INTEGER, kind_id INTEGER, v INTEGER,"
                        + " FOREIGN KEY (owner_id) REFERENCES owner (id) ON DELETE CASCADE ON UPDATE CASCADE, FOREIGN KEY (kind_id) REFERENCES kind (id))",
                "CREATE TABLE t (id INTEGER PRIMARY KEY, pet_id INTEGER, v INTEGER, secret INTEGER,"
                        + " FOREIGN KEY (pet_id) REFERENCES pet (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE pet_tag (pet_id INTEGER, tag_id INTEGER, PRIMARY KEY (pet_id, tag_id),"
                        + " FOREIGN KEY (pet_id) REFERENCES pet (id) ON DELETE CASCADE ON UPDATE CASCADE, FOREIGN KEY (tag_id) REFERENCES tag (id))",
                "INSERT INTO owner VALUES (1, 0), (2, 0), (3, 0)",
                "INSERT INTO kind VALUES (1, 0), (2, 0)",
                "INSERT INTO tag VALUES (1, 0), (2, 0)",
                "INSERT INTO pet VALUES (10, 1, 1, 0), (30, 3, 2, 0)");
    }

    private static void expect(TestApp app, List<? extends Keys<Integer>> listeners, Integer... owners) {
        app.awaitDelivery();
        listeners.forEach(listener ->
                assertThat(listener.take()).as(listener.getClass().getName()).containsExactlyInAnyOrder(owners));
    }

    private static void together(TestApp app, String... statements) {
        app.transaction().executeWithoutResult(status -> List.of(statements).forEach(app.jdbc()::update));
    }

    @Test
    void aChangeNamesItsRootsBeforeAndAfterEachOnce() {
        List<Keys<Integer>> all = List.of(new Live(), new Durable(), new Copy(), new LiveCopy());
        TestApp app = start(all.get(0), all.get(1), all.get(2), all.get(3), "observer.keys-only=pet_tag,tag,owner");
        expect(app, all.subList(2, 4), 1, 2, 3);

        together(
                app,
                "INSERT INTO t VALUES (1, NULL, 0, 0)",
                "UPDATE t SET pet_id = 10",
                "UPDATE pet SET v = 1 WHERE id = 10");
        expect(app, all, 1);
        together(app, "UPDATE t SET v = 1", "UPDATE pet SET owner_id = 2 WHERE id = 10");
        expect(app, all, 1, 2);
        app.execute("UPDATE kind SET v = 1 WHERE id = 2");
        expect(app, all, 3);
        app.execute("INSERT INTO pet_tag VALUES (10, 1), (30, 1)");
        expect(app, all, 2, 3);
        app.execute("UPDATE tag SET v = 1");
        expect(app, all, 2, 3);
        app.execute("INSERT INTO kind VALUES (3, 0)");
        expect(app, all);
    }

    @Test
    void aTruncateOrAGapInAnIncludedTableNamesEveryRootAndPausesNobody() throws SQLException {
        Copy copy = new Copy();
        LiveCopy liveCopy = new LiveCopy();
        List<Keys<Integer>> all = List.of(new Live(), new Durable(), copy, liveCopy);
        TestApp app = start(all.get(0), all.get(1), copy, liveCopy, "observer.exclude-columns=t.secret");
        expect(app, all.subList(2, 4), 1, 2, 3);

        if (backend != Backend.SQLITE) {
            app.execute("TRUNCATE TABLE t");
            expect(app, all, 1, 2, 3);
        }
        String insert = "INSERT INTO t VALUES (1, 10, 0, 0)";
        if (backend == Backend.SQLITE || backend == Backend.MYSQL) {
            database.writeUnheard(app, insert);
        } else {
            // Only a superuser may disable the triggers of its foreign key.
            database.execute("ALTER TABLE t DISABLE TRIGGER USER", insert);
            app.observer().refreshSchema();
        }
        // On SQLite this gap names the root too.
        for (Keys<Integer> listener : backend == Backend.SQLITE ? List.of(all.get(0), copy, liveCopy) : all) {
            List<Integer> named = new ArrayList<>();
            eventually(() -> {
                named.addAll(listener.take());
                assertThat(named).containsOnly(1, 2, 3);
            });
        }
        app.awaitDelivery();
        if (backend == Backend.SQLITE) {
            app.awaitState("plain", State.PAUSED, "owner");
        } else {
            assertThat(app.status("plain").state()).isEqualTo(State.ACTIVE);
            assertThat(app.status("plain").reason()).isNull();
            assertThat(List.of(copy.snapshots.get(), liveCopy.snapshots.get())).containsOnly(1);
        }

        copy.take();
        int before = copy.snapshots.get();
        app.consumers().resnapshot("copy", "pet");
        eventually(() -> assertThat(copy.snapshots).hasValue(before + 1));
        expect(app, List.of(copy), 1, 2, 3);
    }

    @Test
    void withCoalesceChangesThatCancelOutNameNobody() {
        List<Keys<Integer>> all = List.of(
                new Keys<Integer>() {
                    @ChangeListener(tables = "owner", include = ALL, coalesce = true)
                    void on(Set<Integer> keys) {
                        hear(keys);
                    }
                },
                new Keys<Integer>() {
                    @ChangeListener(tables = "owner", include = ALL, coalesce = true, durable = "net")
                    void on(Set<Integer> keys) {
                        hear(keys);
                    }
                });
        TestApp app = start(all.get(0), all.get(1));

        together(
                app,
                "INSERT INTO owner VALUES (4, 0)",
                "INSERT INTO t VALUES (1, 10, 0, 0)",
                "DELETE FROM t",
                "DELETE FROM owner WHERE id = 4");
        expect(app, all);
        together(app, "UPDATE pet SET owner_id = 2 WHERE id = 10", "UPDATE pet SET owner_id = 3 WHERE id = 10");
        expect(app, all, 1, 3);
    }

    @Test
    void aTruncateOfTheRootIsAGap() {
        database.execute("DROP TABLE pet_tag", "DROP TABLE t", "DROP TABLE pet");
        Keys<Long> plain = new Keys<Long>() {
            @ChangeListener(tables = "owner", durable = "plain")
            void on(Set<Long> keys) {
                hear(keys);
            }
        };
        Signalled copy = new Signalled() {
            @ChangeListener(tables = "owner", snapshot = true)
            void on(Set<Integer> keys) {}

            @ChangeListener
            void on(SnapshotSignal signal) {
                count(signal);
            }
        };
        TestApp app = start(plain, copy);
        app.execute("UPDATE owner SET id = 4 WHERE id = 3");
        app.awaitDelivery();
        assertThat(plain.take()).containsExactly(3L, 4L);

        if (backend != Backend.SQLITE) {
            app.execute("TRUNCATE TABLE owner");
            app.awaitState("plain", State.PAUSED, "truncated");
            eventually(() -> assertThat(copy.snapshots).hasValue(2));
        }
    }

    @Test
    void aRowThatManyRootsReferToNamesEachOnceInBatches() {
        database.execute(
                "INSERT INTO owner SELECT a.i * 100 + b.i, 0 FROM (SELECT i FROM %s) a, (SELECT i FROM %s) b"
                        .formatted(database.numbers(50), database.numbers(100)),
                "INSERT INTO pet SELECT 2 * id, id, 1, 0 FROM owner WHERE id > 100",
                "INSERT INTO pet SELECT 2 * id + 1, id, 1, 0 FROM owner WHERE id > 100");
        Durable durable = new Durable();
        TestApp app = start(durable, "observer.delivery.max-batch-size=300");

        app.execute("UPDATE kind SET v = 1 WHERE id = 1");
        app.awaitDelivery();

        List<Integer> named = durable.take();
        assertThat(named).hasSize(5001);
        assertThat(Set.copyOf(named)).hasSize(5001);
        assertThat(durable.largest).hasValue(300);
    }

    @Test
    void takesTextsUuidsAndCompositeKeysOverJoinsThatAreSpeltOut() {
        String uuid = backend == Backend.MYSQL ? "BINARY(16)" : backend == Backend.SQLITE ? "TEXT" : "UUID";
        UUID id = UUID.randomUUID();
        String literal = backend == Backend.MYSQL ? "x'" + id.toString().replace("-", "") + "'" : "'" + id + "'";
        database.execute(
                "CREATE TABLE shop (id " + uuid + " PRIMARY KEY)",
                "CREATE TABLE shelf (shop_id " + uuid
                        + ", place SMALLINT, PRIMARY KEY (shop_id, place), FOREIGN KEY (shop_id) REFERENCES shop (id))",
                "CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, shop " + uuid
                        + ", place SMALLINT, part_of VARCHAR(9), v INTEGER)",
                "INSERT INTO shop VALUES (" + literal + ")",
                "INSERT INTO shelf VALUES (" + literal + ", 1)",
                "INSERT INTO item VALUES ('box', NULL, NULL, NULL, 0)");
        Keys<Object> keys = new Keys<Object>() {
            private static final String ITEM = "item.shop = shelf.shop_id and shelf.place=item.place";

            @ChangeListener(
                    tables = "shop",
                    include = {"SHELF", ITEM})
            void shops(Set<UUID> keys) {
                hear(Set.copyOf(keys));
            }

            @ChangeListener(tables = "shelf", include = ITEM, columns = "v")
            void shelves(Set<Row> keys) {
                hear(keys.stream()
                        .map(key -> key.get("shop_id", UUID.class) + "/" + key.get("place"))
                        .collect(Collectors.toSet()));
                assertThat(keys)
                        .hasSameSizeAs(
                                keys.stream().map(Row::toString).distinct().toList());
            }

            @ChangeListener(tables = "item", include = "item.part_of = item.code")
            void items(Set<String> keys) {
                hear(Set.copyOf(keys));
            }
        };
        TestApp app = start(keys);

        app.execute("INSERT INTO item VALUES ('lid', " + literal + ", 1, 'box', 0)");
        app.awaitDelivery();
        assertThat(keys.take()).containsExactlyInAnyOrder(id, id + "/1", "lid", "box");

        together(app, "INSERT INTO shelf VALUES (" + literal + ", 2)", "UPDATE item SET place = 2 WHERE code = 'lid'");
        app.awaitDelivery();
        assertThat(keys.take()).containsExactlyInAnyOrder(id, id + "/1", id + "/2", "lid", "box");
    }

    @Test
    void refusesWhatCannotNameItsRoots() {
        database.execute("CREATE TABLE sale (id INTEGER PRIMARY KEY, seller INTEGER, buyer INTEGER,"
                + " FOREIGN KEY (seller) REFERENCES owner (id), FOREIGN KEY (buyer) REFERENCES owner (id))");
        Map.of(
                        "include=t, pet", "no foreign key joins that to any of [owner]",
                        "include=sale", "\"sale.buyer = owner.id\"",
                        "include=pets", "there is no such table",
                        "include=pet.ownr_id = owner.id", "has no such column",
                        "include=t.pet_id = pet.id", "neither table is the root",
                        "include=pet = owner", "neither one table nor a join",
                        "observer.exclude-columns=t.pet_id", "observer.exclude-columns hides it",
                        "observer.keys-only=pet", "is in observer.keys-only",
                        "root=pet_tag,owner", "must be those of one table")
                .forEach((setting, words) -> assertThatThrownBy(() -> start(new Live(), setting))
                        .as(setting)
                        .hasStackTraceContaining(words));
        assertThatThrownBy(() -> start(new Live(), "root=pet_tag", "include=tag"))
                .hasStackTraceContaining("Take a Set<Row>");
        assertThatThrownBy(() -> start(new Object() {
                    @ChangeListener(tables = "owner", include = "pet")
                    void on(RowChange change) {}
                }))
                .hasStackTraceContaining("takes no Set of keys");
    }

    /** Rebuilds only the documents whose keys it is given. */
    static class Documents {
        final Map<Integer, List<String>> byOwner = new ConcurrentHashMap<>();
        final Set<Integer> overlapped = ConcurrentHashMap.newKeySet();
        private final Set<Integer> inHand = ConcurrentHashMap.newKeySet();

        JdbcTemplate jdbc;

        void rebuild(Set<Integer> owners) {
            owners.stream().filter(owner -> !inHand.add(owner)).forEach(overlapped::add);
            // A query may fail beside a truncate, and the call is then retried.
            try {
                String keys = owners.stream().map(String::valueOf).collect(Collectors.joining(", "));
                Map<Integer, List<String>> fresh = join(jdbc, "o.id IN (" + keys + ")");
                owners.forEach(owner -> byOwner.compute(owner, (key, old) -> fresh.get(owner)));
            } finally {
                inHand.removeAll(owners);
            }
        }

        static Map<Integer, List<String>> join(JdbcTemplate jdbc, String condition) {
            Map<Integer, List<String>> documents = new TreeMap<>();
            jdbc.queryForList("""
                    SELECT o.id, o.v, p.id AS p, p.v AS pv, k.id AS k, k.v AS kv, t.id AS t, t.v AS tv, g.id AS g, g.v AS gv
                    FROM owner o LEFT JOIN pet p ON p.owner_id = o.id LEFT JOIN kind k ON k.id = p.kind_id LEFT JOIN t ON t.pet_id = p.id
                    LEFT JOIN pet_tag l ON l.pet_id = p.id LEFT JOIN tag g ON g.id = l.tag_id WHERE %s ORDER BY 3, 7, 9""".formatted(condition))
                    .forEach(row -> documents
                            .computeIfAbsent(((Number) row.get("id")).intValue(), owner -> new ArrayList<>())
                            .add(row.toString()));
            return documents;
        }

        @Autowired
        void use(JdbcTemplate template) {
            jdbc = template;
        }
    }

    static class LiveDocuments extends Documents {
        @ChangeListener(tables = "owner", include = ALL, snapshot = true)
        void on(Set<Integer> owners) {
            rebuild(owners);
        }
    }

    static class NetDocuments extends Documents {
        @ChangeListener(tables = "owner", include = ALL, snapshot = true, coalesce = true)
        void on(Set<Integer> owners) {
            rebuild(owners);
        }
    }

    static class DurableNetDocuments extends Documents {
        @ChangeListener(tables = "owner", include = ALL, snapshot = true, durable = "net", coalesce = true)
        void on(Set<Integer> owners) {
            rebuild(owners);
        }
    }

    static class TransactionalDocuments extends Documents {
        @ChangeListener(tables = "owner", include = ALL, snapshot = true, durable = "once", transactional = true)
        void on(Set<Integer> owners) {
            rebuild(owners);
        }
    }

    static class ParallelDocuments extends Documents {
        @ChangeListener(tables = "owner", include = ALL, snapshot = true, durable = "parallel", concurrency = "4")
        void on(Set<Integer> owners) {
            rebuild(owners);
        }
    }

    @Test
    void documentsRebuiltOnlyFromTheGivenKeysEqualAFreshJoin() {
        TestApp app = start(
                LiveDocuments.class,
                NetDocuments.class,
                DurableNetDocuments.class,
                TransactionalDocuments.class,
                ParallelDocuments.class,
                "observer.delivery.max-batch-size=7");
        long seed = Long.getLong("seed", 29);
        Random random = new Random(seed);
        for (int round = 0; round < 25; round++) {
            // Some rounds are heard only when the rows have moved on.
            if (round % 8 == 7) {
                app.consumers().pause("parallel");
            }
            for (int transaction = 0; transaction < 4; transaction++) {
                together(
                        app,
                        IntStream.range(0, 1 + random.nextInt(4))
                                .mapToObj(i -> randomWrite(random))
                                .flatMap(writes -> Stream.of(writes.split("; ")))
                                .toArray(String[]::new));
            }
            if (round % 5 == 2) {
                app.execute((backend == Backend.SQLITE ? "DELETE FROM " : "TRUNCATE TABLE ")
                        + (round % 2 == 0 ? "t" : "pet_tag"));
            }
            if (round % 8 == 7) {
                app.consumers().resume("parallel");
            }
            app.awaitDelivery();
            Map<Integer, List<String>> fresh = Documents.join(app.jdbc(), "1 = 1");
            for (Documents documents :
                    app.context().getBeansOfType(Documents.class).values()) {
                String where = documents.getClass().getSimpleName() + " in round " + round + " of seed " + seed;
                // awaitDelivery passes over a listener that waits to retry the query which a truncate has failed.
                eventually(() -> assertThat(documents.byOwner).as(where).isEqualTo(fresh));
                assertThat(documents.overlapped).as(where).isEmpty();
            }
        }
    }

    private static String changeKey(String table, int from, int to) {
        return "UPDATE %1$s SET id = %3$d WHERE id = %2$d AND (SELECT n FROM (SELECT count(*) AS n FROM %1$s WHERE id = %3$d) taken) = 0"
                .formatted(table, from, to);
    }

    private static String randomWrite(Random random) {
        int owner = 1 + random.nextInt(8);
        int pet = 1 + random.nextInt(12);
        int visit = 1 + random.nextInt(16);
        int small = 1 + random.nextInt(2);
        String someOwner = "(SELECT min(id) FROM owner WHERE id >= " + owner + ")";
        String somePet = "(SELECT min(id) FROM pet WHERE id >= " + pet + ")";
        String unlessIn = " FROM kind WHERE id = 1 AND NOT EXISTS (SELECT 1 FROM %s WHERE id = %d)";
        return switch (random.nextInt(23)) {
            case 0, 1 -> "INSERT INTO owner SELECT " + owner + ", 0" + unlessIn.formatted("owner", owner);
            case 2, 3, 4 ->
                "INSERT INTO pet SELECT " + pet + ", " + someOwner + ", " + small + ", 0"
                        + unlessIn.formatted("pet", pet);
            case 5, 6 -> "INSERT INTO t SELECT " + visit + ", NULL, 0, 0" + unlessIn.formatted("t", visit);
            case 7, 8 -> "UPDATE t SET pet_id = " + somePet + " WHERE id IN (" + visit + ", " + pet + ")";
            case 9 -> "UPDATE pet SET owner_id = " + someOwner + " WHERE id = " + pet;
            case 10 -> "UPDATE pet SET kind_id = " + small + " WHERE id = " + pet;
            case 11 ->
                "UPDATE " + List.of("kind", "tag", "owner").get(visit % 3) + " SET v = v + 1 WHERE id = " + small;
            case 12 -> "UPDATE t SET v = v + 1 WHERE id IN (" + visit + ", " + pet + ")";
            case 13 ->
                "INSERT INTO pet_tag SELECT id, " + small + " FROM pet WHERE id = " + somePet
                        + " AND id NOT IN (SELECT pet_id FROM pet_tag WHERE tag_id = " + small + ")";
            case 14 -> "DELETE FROM pet_tag WHERE pet_id = " + pet;
            case 15 -> "DELETE FROM t WHERE id = " + visit;
            case 16 -> "DELETE FROM pet WHERE id = " + pet;
            case 17 ->
                "DELETE FROM t WHERE pet_id = %1$d; DELETE FROM pet_tag WHERE pet_id = %1$d; DELETE FROM pet WHERE id = %1$d"
                        .formatted(pet);
            case 18 -> changeKey("owner", owner, 1 + random.nextInt(8));
            case 19, 20 -> changeKey("pet", pet, 1 + random.nextInt(12));
            case 21 -> changeKey("t", visit, 1 + random.nextInt(16));
            default -> "DELETE FROM owner WHERE id = " + owner;
        };
    }
}
