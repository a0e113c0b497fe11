import java.awt.EventQueue;
import java.beans.PropertyChangeListener;
import java.lang.reflect.Field;

/**
 * Loads the Java ATK wrapper without letting it stop the app. kasmstar embeds the compiled class, so that a build needs only Go.
 * After a change, run `go generate` in this folder.
 */
public class KasmstarBridge {
    public KasmstarBridge() {
        try {
            Class.forName("java.lang.management.ManagementFactory"); // the wrapper would miss it only after it has loaded its library
            Class<?> wrapper = Class.forName("org.GNOME.Accessibility.AtkWrapper");
            reportFromEventThread(wrapper);
            wrapper.getConstructor().newInstance();
        } catch (ReflectiveOperationException | LinkageError problem) {
            // This runtime lacks a module, or cannot load the library. The app runs without elements, and a lookup says why.
        }
    }

    /**
     * The wrapper waits for the event thread whenever a widget changes. An app that lays out its window in its main thread holds
     * a lock that the event thread needs, and so would hang for good.
     */
    private static void reportFromEventThread(Class<?> wrapper) {
        try {
            Field field = wrapper.getDeclaredField("propertyChangeListener");
            field.setAccessible(true);
            PropertyChangeListener report = (PropertyChangeListener) field.get(null);
            field.set(null, (PropertyChangeListener) change -> {
                if (EventQueue.isDispatchThread()) report.propertyChange(change);
                else EventQueue.invokeLater(() -> report.propertyChange(change));
            });
        } catch (ReflectiveOperationException problem) {
            // Another version of the wrapper is used as it is.
        }
    }
}
