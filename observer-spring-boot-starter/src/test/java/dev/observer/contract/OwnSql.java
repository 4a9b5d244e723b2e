package dev.observer.contract;

import dev.observer.support.Backend;
import java.util.List;

/**
 * What only one database has, for {@link RandomWorkContract}. {@code #} stands for a small number, and {@code @} for a table.
 *
 * @param foreignKey what follows the type of the column {@code b.u}, to make it refer to {@code a}
 * @param extras triggers and the like, which half of the runs have
 */
record OwnSql(List<String> writes, List<String> upsertsAndReturns, String foreignKey, List<String> extras) {

    private static final List<String> STANDARD = List.of(
            "INSERT INTO a (id, u) VALUES (#, #) ON CONFLICT (id) DO UPDATE SET u = excluded.u",
            "DELETE FROM @ WHERE u = # RETURNING 1",
            "INSERT INTO @ (id) VALUES (#) RETURNING id");
    private static final String CASCADE = "REFERENCES a ON DELETE CASCADE ON UPDATE CASCADE";

    static OwnSql of(Backend backend) {
        return switch (backend) {
            case SQLITE, SQLITE_DURABLE, SQLITE_ROLLBACK_JOURNAL ->
                new OwnSql(
                        List.of(
                                "REPLACE INTO @ (id, u) VALUES (#, #)",
                                "INSERT OR REPLACE INTO a (id, u) VALUES (#, #), (#, #)",
                                "UPDATE OR REPLACE @ SET u = # WHERE id = #",
                                "UPDATE OR REPLACE a SET id = # WHERE u > #",
                                "INSERT OR IGNORE INTO a (id, u) VALUES (#, #), (#, #)",
                                "INSERT OR FAIL INTO a (id, u) VALUES (#, #), (#, #)"),
                        STANDARD,
                        CASCADE,
                        List.of(
                                "CREATE TRIGGER count_edits AFTER UPDATE ON a BEGIN UPDATE a SET n = n + 1 WHERE id = NEW.id; END",
                                "CREATE TRIGGER copy AFTER INSERT ON c BEGIN INSERT INTO a (id, u) VALUES (NEW.id + 1, NEW.u); END"));
            case POSTGRES, LOGICAL ->
                new OwnSql(
                        List.of(
                                "TRUNCATE c",
                                "INSERT INTO a (id, u) VALUES (#, #), (#, #) ON CONFLICT DO NOTHING",
                                "WITH gone AS (DELETE FROM b WHERE id < # RETURNING id, u) INSERT INTO c (id, u) SELECT id, u FROM gone"),
                        STANDARD,
                        CASCADE,
                        List.of(
                                "CREATE FUNCTION count_edits() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE a SET n = n + 1 WHERE id = NEW.id; RETURN NULL; END $$",
                                "CREATE TRIGGER count_edits AFTER UPDATE OF u ON a FOR EACH ROW EXECUTE FUNCTION count_edits()"));
            // A key that cascades would give gaps.
            // A write to MyISAM stays after a rollback, and makes the server log the rows that were rolled back.
            case MYSQL ->
                new OwnSql(
                        List.of(
                                "TRUNCATE c",
                                "INSERT IGNORE INTO a (id, u) VALUES (#, #), (#, #)",
                                "REPLACE INTO a (id, u) VALUES (#, #)"),
                        List.of("INSERT INTO a (id, u) VALUES (#, #) ON DUPLICATE KEY UPDATE n = n + 1"),
                        ", FOREIGN KEY (u) REFERENCES a (id)",
                        List.of("ALTER TABLE c ENGINE = MyISAM"));
        };
    }
}
