package dev.observer.internal.mysql.log;

import dev.observer.internal.mysql.binlog.Place;
import dev.observer.internal.mysql.catalog.Shape;
import dev.observer.internal.schema.TableName;
import java.util.Map;

/**
 * All that the relay needs to go on after a transaction.
 *
 * @param marker the number of the last marker before the place
 * @param shapes the tables as of the place. The map never changes
 */
public record Checkpoint(Place place, long marker, Map<TableName, Shape> shapes) {}
