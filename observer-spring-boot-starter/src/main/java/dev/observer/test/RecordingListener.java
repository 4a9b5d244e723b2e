package dev.observer.test;

import static java.util.Objects.requireNonNull;

import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/** Records during each test method, and not during its set-up. */
final class RecordingListener extends AbstractTestExecutionListener {
    // Before the test's transaction begins, which would keep tables from getting their triggers.
    @Override
    public int getOrder() {
        return 3500;
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        RecordChanges annotation = requireNonNull(
                TestContextAnnotationUtils.findMergedAnnotation(test.getTestClass(), RecordChanges.class));
        recorder(test).record(annotation.value());
    }

    @Override
    public void beforeTestExecution(TestContext test) {
        recorder(test).clear();
    }

    private static ChangeRecorder recorder(TestContext test) {
        return test.getApplicationContext().getBean(ChangeRecorder.class);
    }
}
