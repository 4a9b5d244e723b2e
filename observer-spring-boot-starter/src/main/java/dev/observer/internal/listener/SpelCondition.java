package dev.observer.internal.listener;

import dev.observer.DatabaseEvent;
import dev.observer.internal.support.ConfigurationException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.ParseException;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.ReflectivePropertyAccessor;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** The {@code condition} or {@code orderBy} of a {@code @ChangeListener}. */
final class SpelCondition implements Predicate<DatabaseEvent> {

    private final Expression expression;
    private final BeanFactory beans;
    private final Function<DatabaseEvent, Object> arguments;
    private final List<String> variables = new ArrayList<>(List.of("change", "a0", "p0"));
    private final List<PropertyAccessor> accessors =
            List.of(new EventAccessor(), new ReflectivePropertyAccessor(false));

    /** {@code arguments} gives an event as the method takes it, which is what its parameter's name stands for. */
    SpelCondition(
            String attribute,
            String text,
            Method method,
            BeanFactory beans,
            Function<DatabaseEvent, Object> arguments) {
        try {
            this.expression = new SpelExpressionParser().parseExpression(text);
        } catch (ParseException failure) {
            throw new ConfigurationException(
                    "The " + attribute + " of @ChangeListener method " + ChangeListenerMethod.describe(method)
                            + " is not valid SpEL: " + failure.getMessage(),
                    "Write it as in \"#event.after().get('status') == 'PAID'\".",
                    failure);
        }
        this.beans = beans;
        this.arguments = arguments;
        Arrays.stream(method.getParameters()).forEach(parameter -> variables.add(parameter.getName()));
    }

    @Override
    public boolean test(DatabaseEvent event) {
        return Boolean.TRUE.equals(evaluate(event, Boolean.class));
    }

    <T> @Nullable T evaluate(DatabaseEvent event, Class<T> type) {
        StandardEvaluationContext context = new StandardEvaluationContext(event);
        context.setBeanResolver(new BeanFactoryResolver(beans));
        context.setPropertyAccessors(accessors);
        context.setVariable("event", event);
        Object argument = arguments.apply(event);
        variables.forEach(name -> context.setVariable(name, argument));
        return expression.getValue(context, type);
    }

    /** Lets {@code event} and {@code #root.event} mean what they mean in an {@code @EventListener}. */
    private static final class EventAccessor implements PropertyAccessor {

        @Override
        public Class<?>[] getSpecificTargetClasses() {
            return new Class<?>[] {DatabaseEvent.class};
        }

        @Override
        public boolean canRead(EvaluationContext context, @Nullable Object target, String name) {
            return name.equals("event");
        }

        @Override
        public TypedValue read(EvaluationContext context, @Nullable Object target, String name) {
            return new TypedValue(target);
        }

        @Override
        public boolean canWrite(EvaluationContext context, @Nullable Object target, String name) {
            return false;
        }

        @Override
        public void write(EvaluationContext context, @Nullable Object target, String name, @Nullable Object value)
                throws AccessException {
            throw new AccessException("An event cannot be changed");
        }
    }
}
