package dev.observer.autoconfigure;

import dev.observer.internal.config.Durability;
import dev.observer.internal.config.MysqlSettings;
import dev.observer.internal.config.OtherWriters;
import dev.observer.internal.config.PostgresSettings;
import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.config.Timestamps;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code observer.*} properties.
 *
 * @param enabled Whether to observe at all. When false, no DataSource is wrapped and no bean is added.
 * @param startup What happens if the database is down at start-up: the application fails, or it starts and Observer keeps
 *     trying in the background.
 * @param tables Tables to observe: names or patterns such as "orders", "order_*" or "billing.invoice".
 * @param excludeTables Tables never to observe, whoever asks for them.
 * @param excludeColumns Columns whose values never reach the log or an event, as table.column.
 * @param keysOnly Tables whose events carry the key, but no values before or after.
 * @param dataSources Bean names of the DataSources to observe. By default the primary one.
 * @param prefix Name of the PostgreSQL schema and channel, and start of the names of SQLite objects.
 * @param pollInterval How often a stored log is read when nothing has hinted at a change.
 * @param schemaCheckInterval How often to look for DDL by other clients.
 * @param replicas Other databases to push tables to, by a name of your choice.
 */
@ConfigurationProperties("observer")
record ObserverProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("fail") Startup startup,
        @DefaultValue List<String> tables,
        @DefaultValue List<String> excludeTables,
        @DefaultValue List<String> excludeColumns,
        @DefaultValue List<String> keysOnly,
        @DefaultValue List<String> dataSources,
        @DefaultValue("observer") String prefix,
        @DefaultValue("250ms") Duration pollInterval,
        @DefaultValue("2s") Duration schemaCheckInterval,
        @DefaultValue Delivery delivery,
        @DefaultValue Log log,
        @DefaultValue Postgres postgres,
        @DefaultValue Sqlite sqlite,
        @NestedConfigurationProperty @DefaultValue RetryProperties retry,
        @DefaultValue Map<String, ReplicaProperties> replicas,
        @DefaultValue Messages messaging,
        @NestedConfigurationProperty @DefaultValue KafkaProperties kafka,
        @DefaultValue Consuming consumers,
        @DefaultValue Traces tracing,
        @DefaultValue Mysql mysql,
        @DefaultValue Hibernate hibernate,
        @DefaultValue Stamps timestamps) {

    enum Startup {
        FAIL,
        BACKGROUND
    }

    /**
     * Listeners and durable consumers on this instance.
     *
     * @param exclude Names or patterns of the durable consumers that this instance does not run. With "*" it only publishes.
     * @param stalledAfter How long one call of a listener may last, or a consumer go without an instance, before that is
     *     logged and health is degraded.
     */
    record Consuming(
            @DefaultValue List<String> exclude,
            @DefaultValue("1m") Duration stalledAfter) {}

    /**
     * Traces.
     *
     * @param enabled Whether a row change carries its writer's trace to the listener.
     */
    record Traces(@DefaultValue("false") boolean enabled) {}

    /**
     * The repository helper's stamps.
     *
     * @param updatedColumn Column that every write stamps.
     * @param createdColumn Column that an insert stamps too.
     * @param sqliteFormat How a time is stored on SQLite.
     * @param tables Other column names, by table name or pattern.
     */
    record Stamps(
            @DefaultValue("updated_at") String updatedColumn,
            @DefaultValue("created_at") String createdColumn,
            @DefaultValue("text") Timestamps.Format sqliteFormat,
            @DefaultValue Map<String, TableStamps> tables) {

        Timestamps toTimestamps() {
            Map<TablePattern, Timestamps.Columns> byTable = new LinkedHashMap<>();
            tables.forEach((table, own) -> byTable.put(
                    TablePattern.parse("observer.timestamps.tables", table),
                    new Timestamps.Columns(
                            Objects.requireNonNullElse(own.updatedColumn(), updatedColumn),
                            Objects.requireNonNullElse(own.createdColumn(), createdColumn))));
            return new Timestamps(new Timestamps.Columns(updatedColumn, createdColumn), byTable, sqliteFormat);
        }
    }

    record TableStamps(
            @Nullable String updatedColumn, @Nullable String createdColumn) {}

    /**
     * Delivery to live listeners.
     *
     * @param maxBatchSize Most row changes in one ChangeSet or list. A larger transaction comes in parts.
     * @param bufferSize Memory for changes that wait for listeners.
     * @param spillSize Size of the temporary file for changes that do not fit the buffer, on SQLite. Past it they are dropped, and ChangesMissed is published.
     */
    record Delivery(
            @DefaultValue("1000") int maxBatchSize,
            @DefaultValue("32MB") DataSize bufferSize,
            @DefaultValue("1GB") DataSize spillSize) {}

    /**
     * The stored log.
     *
     * @param retention How long an entry is kept after every durable consumer has passed it.
     * @param maxAge How long an entry is kept at most.
     */
    record Log(
            @DefaultValue("1h") Duration retention,
            @DefaultValue("30d") Duration maxAge) {}

    /**
     * PostgreSQL.
     *
     * @param install Whether to install what is missing, or only to check for it and print the SQL for a DBA.
     * @param capture Whether changes are captured by triggers, or by logical decoding.
     * @param bulkTables Names or patterns of the tables whose rows are logged a statement at a time, under triggers. Large
     *     statements are then several times faster, and those of one row a little slower.
     * @param allowUnboundedSlot Whether to use logical decoding although the server's max_slot_wal_keep_size is -1, so that the
     *     slot can fill the disk while no instance runs.
     */
    record Postgres(
            @DefaultValue("auto") Install install,
            @DefaultValue("triggers") PostgresSettings.Mode capture,
            @DefaultValue List<String> bulkTables,
            @DefaultValue("false") boolean allowUnboundedSlot,
            @DefaultValue Replication replication) {}

    /**
     * The connection on which logical decoding is read.
     *
     * @param url JDBC URL of the same database, past any pooler. By default the pool's.
     * @param username Login with the REPLICATION attribute. By default the pool's.
     * @param password Its password.
     */
    record Replication(
            @Nullable String url,
            @Nullable String username,
            @Nullable String password) {}

    /**
     * SQLite.
     *
     * @param durable Whether the log is kept in the database file, as durable consumers and other processes need.
     * @param otherWriters What a row write by another program gives: a ChangesMissed event, row changes, or nothing.
     *     "auto" gives row changes in durable mode, and the event otherwise.
     */
    record Sqlite(
            @DefaultValue("auto") Durability durable,
            @DefaultValue("auto") OtherWriters otherWriters) {}

    /**
     * The outbox and the inbox.
     *
     * @param maxSize Largest JSON of one message.
     */
    record Messages(@DefaultValue("8MB") DataSize maxSize) {}

    /**
     * Hibernate.
     *
     * @param evict Whether to keep the second-level cache right, whoever writes. It observes the tables that this needs.
     */
    record Hibernate(@DefaultValue("false") boolean evict) {}

    /** MySQL and MariaDB. */
    record Mysql(@DefaultValue BinlogLogin replication) {}

    /**
     * The connection on which the binary log is read.
     *
     * @param url JDBC URL of the server itself, past any proxy. By default the pool's.
     * @param username Login with REPLICATION SLAVE and REPLICATION CLIENT. By default the pool's.
     * @param password Its password.
     */
    record BinlogLogin(
            @Nullable String url,
            @Nullable String username,
            @Nullable String password) {}

    enum Install {
        /** Install and repair the schema and the triggers. */
        AUTO,
        /** Change no schema and no trigger. */
        VALIDATE
    }

    Settings toSettings() {
        if (log.maxAge().compareTo(Duration.ofMinutes(1)) < 0) {
            LogFactory.getLog(ObserverProperties.class)
                    .warn("observer.log.max-age is " + log.maxAge().toMillis()
                            + "ms, so a consumer that falls further behind than that misses changes. A number without a unit is"
                            + " milliseconds; write 30d for days.");
        }
        Selection selection = new Selection(
                List.of(),
                patterns("observer.exclude-tables", excludeTables),
                patterns("observer.keys-only", keysOnly),
                ColumnPattern.parseAll("observer.exclude-columns", excludeColumns));
        return new Settings(
                selection.with(new TableFilter(patterns("observer.tables", tables), List.of())),
                prefix,
                pollInterval,
                schemaCheckInterval,
                new Settings.Delivery(
                        delivery.maxBatchSize(),
                        delivery.bufferSize().toBytes(),
                        delivery.spillSize().toBytes()),
                new Settings.Log(log.retention(), log.maxAge()),
                postgres.install() == Install.AUTO,
                new PostgresSettings(
                        postgres.capture(),
                        postgres.replication().url(),
                        postgres.replication().username(),
                        postgres.replication().password(),
                        patterns("observer.postgres.bulk-tables", postgres.bulkTables()),
                        postgres.allowUnboundedSlot()),
                timestamps.toTimestamps(),
                sqlite.durable(),
                sqlite.otherWriters(),
                new Settings.Consuming(NamePattern.splitLists(consumers.exclude()), consumers.stalledAfter()),
                tracing.enabled(),
                new MysqlSettings(
                        mysql.replication().url(),
                        mysql.replication().username(),
                        mysql.replication().password()),
                retry.toRetries());
    }

    List<ReplicaSpec> toReplicas() {
        return replicas.entrySet().stream()
                .map(replica -> replica.getValue().toSpec(replica.getKey()))
                .toList();
    }

    private static List<TablePattern> patterns(String property, List<String> texts) {
        return TablePattern.parseAll(property, texts);
    }
}
