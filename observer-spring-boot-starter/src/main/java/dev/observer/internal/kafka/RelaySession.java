package dev.observer.internal.kafka;

import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.durable.DatabaseUnavailableException;
import dev.observer.internal.durable.ListenerContext;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.ConsumerTable.Note;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** What the relay of rows needs of its durable consumer. */
record RelaySession(ListenerContext context) {

    /** The id of each snapshot that is under way, by its table's label. */
    Map<String, String> snapshots() {
        return call(() -> Pairs.decode(context.storage()
                .consumers()
                .note(context.record().name(), Note.SNAPSHOT_IDS)
                .orElse("")));
    }

    void store(Map<String, String> snapshots) {
        if (!call(() ->
                context.storage().consumers().setNote(context.record(), Note.SNAPSHOT_IDS, Pairs.encode(snapshots)))) {
            throw RestartOrPause.restart();
        }
    }

    /** Its tables that exist now. */
    List<TableName> tables() {
        return call(() -> context.storage().snapshots().layouts(context.selection()).stream()
                .map(Layout::table)
                .toList());
    }

    boolean wants(TableName table) {
        return context.selection().observes(table, context.storage().log().naming());
    }

    void check() {
        call(() -> {
            context.check();
            return true;
        });
    }

    void warn(String reason) {
        call(() -> {
            context.warning().add(reason);
            return true;
        });
    }

    private static <T> T call(SqlCall<T> work) {
        try {
            return work.call();
        } catch (SQLException failure) {
            throw new DatabaseUnavailableException("keep track of the topics", failure);
        }
    }
}
