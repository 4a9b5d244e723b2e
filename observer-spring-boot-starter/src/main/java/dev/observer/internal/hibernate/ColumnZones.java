package dev.observer.internal.hibernate;

import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.schema.MappedTimes;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.TablePattern;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.function.Supplier;
import org.hibernate.dialect.MySQLDialect;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.hibernate.type.SqlTypes;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * Finds the zone of each column in which Hibernate keeps a time: UTC for an instant, or else {@code jdbc.time_zone} or
 * the driver's. It asks for no bean until somebody reads a time.
 */
final class ColumnZones implements MappedTimes {

    private final Supplier<List<Found>> columns;

    private record Found(TablePattern table, ZonedColumn column) {}

    ColumnZones(ListableBeanFactory beans, Engine engine) {
        this.columns = SingletonSupplier.of(() -> {
            List<Found> found = new ArrayList<>();
            for (SessionFactoryImplementor factory : SessionFactories.all(beans).values()) {
                if (SessionFactories.uses(factory, engine)) {
                    factory.getMappingMetamodel().forEachEntityDescriptor(entity -> {
                        add(entity.getIdentifierMapping(), factory, found);
                        entity.forEachAttributeMapping(attribute -> add(attribute, factory, found));
                    });
                }
            }
            return found;
        });
    }

    private static void add(ModelPart part, SessionFactoryImplementor factory, List<Found> found) {
        if (part instanceof PluralAttributeMapping collection) {
            add(collection.getElementDescriptor(), factory, found);
        } else if (part instanceof EmbeddableValuedModelPart embedded) {
            embedded.getEmbeddableTypeDescriptor().forEachAttributeMapping(within -> add(within, factory, found));
        } else if (part instanceof SelectableMapping column && !column.isFormula()) {
            int type = column.getJdbcMapping().getJdbcType().getDefaultSqlTypeCode();
            TimeZone zone = type == SqlTypes.TIMESTAMP_UTC
                    ? TimeZone.getTimeZone("UTC")
                    : factory.getSessionFactoryOptions().getJdbcTimeZone();
            boolean isZoned = type == SqlTypes.TIMESTAMP_UTC
                    || type == SqlTypes.TIMESTAMP
                    || (type == SqlTypes.TIME && zone != null);
            String table = column.getContainingTableExpression();
            if (isZoned && SqlNames.isTable(table)) {
                found.add(new Found(
                        SqlNames.table("Hibernate", SqlNames.parse(table)),
                        new ZonedColumn(
                                SqlNames.column(column.getSelectionExpression()).text(),
                                zone,
                                column.getJdbcMapping().getJdbcJavaType().getJavaTypeClass(),
                                factory.getJdbcServices().getDialect() instanceof MySQLDialect)));
            }
        }
    }

    @Override
    public TimeReader of(TableName table, Naming naming, TimeReader connection) {
        return new TableTimes(
                connection,
                SingletonSupplier.of(() -> columns.get().stream()
                        .filter(found -> found.table().matches(table, naming))
                        .map(Found::column)
                        .toList()));
    }
}
