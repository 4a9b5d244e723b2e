package dev.observer.internal.mysql.log;

import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.schema.TableName;
import java.util.Map;

/**
 * All that the relay needs to go on after a transaction.
 *
 * @param marker the number of the last marker before the place
 * @param shapes the tables as of the place. The map never changes
 */
public record Checkpoint(BinlogPosition position, long marker, Map<TableName, TableDefinition> shapes) {}
