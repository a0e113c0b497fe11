package tree

import "strings"

// Role is an AT-SPI role. Toolkits agree on the numbers and not on the names.
type Role uint32

// The roles that are treated specially.
const (
	AcceleratorLabel  Role = 1
	Alert             Role = 2
	CheckBox          Role = 7
	CheckMenuItem     Role = 8
	ColorChooser      Role = 9
	ColumnHeader      Role = 10
	ComboBox          Role = 11
	DesktopFrame      Role = 14
	Dial              Role = 15
	Dialog            Role = 16
	DrawingArea       Role = 18
	FileChooser       Role = 19
	Filler            Role = 20
	FontChooser       Role = 22
	Frame             Role = 23
	Icon              Role = 26
	InternalFrame     Role = 28
	Label             Role = 29
	LayeredPane       Role = 30
	List              Role = 31
	ListItem          Role = 32
	Menu              Role = 33
	MenuBar           Role = 34
	MenuItem          Role = 35
	PageTab           Role = 37
	PageTabList       Role = 38
	Panel             Role = 39
	PasswordText      Role = 40
	PopupMenu         Role = 41
	ProgressBar       Role = 42
	PushButton        Role = 43
	RadioButton       Role = 44
	RadioMenuItem     Role = 45
	RootPane          Role = 46
	ScrollBar         Role = 48
	ScrollPane        Role = 49
	Separator         Role = 50
	Slider            Role = 51
	SpinButton        Role = 52
	Table             Role = 55
	TableCell         Role = 56
	TableColumnHeader Role = 57
	TableRowHeader    Role = 58
	Text              Role = 61
	ToggleButton      Role = 62
	ToolBar           Role = 63
	ToolTip           Role = 64
	TreeView          Role = 65
	TreeTable         Role = 66
	Unknown           Role = 67
	Viewport          Role = 68
	Window            Role = 69
	Application       Role = 75
	Entry             Role = 79
	TableRow          Role = 90
	TreeItem          Role = 91
	DocumentWeb       Role = 95
	ListBox           Role = 98
	Static            Role = 116
)

var roleNames = strings.Split("invalid,accelerator label,alert,animation,arrow,calendar,canvas,check box,"+
	"check menu item,color chooser,column header,combo box,date editor,desktop icon,desktop frame,dial,dialog,"+
	"directory pane,drawing area,file chooser,filler,focus traversable,font chooser,frame,glass pane,html container,"+
	"icon,image,internal frame,label,layered pane,list,list item,menu,menu bar,menu item,option pane,page tab,"+
	"page tab list,panel,password text,popup menu,progress bar,push button,radio button,radio menu item,root pane,"+
	"row header,scroll bar,scroll pane,separator,slider,spin button,split pane,status bar,table,table cell,"+
	"table column header,table row header,tearoff menu item,terminal,text,toggle button,tool bar,tool tip,tree,"+
	"tree table,unknown,viewport,window,extended,header,footer,paragraph,ruler,application,autocomplete,editbar,"+
	"embedded,entry,chart,caption,document frame,heading,page,section,redundant object,form,link,"+
	"input method window,table row,tree item,document spreadsheet,document presentation,document text,"+
	"document web,document email,comment,list box,grouping,image map,notification,info bar,level bar,title bar,"+
	"block quote,audio,video,definition,article,landmark,log,marquee,math,rating,timer,static,math fraction,"+
	"math root,subscript,superscript,description list,description term,description value,footnote,"+
	"content deletion,content insertion,mark,suggestion,push button menu,switch", ",")

// String returns the role's AT-SPI spelling.
func (r Role) String() string {
	if int(r) < len(roleNames) {
		return roleNames[r]
	}
	return "unknown"
}

// States is a set of AT-SPI states.
type States uint64

// The states that kasmstar reads.
const (
	Active             States = 1 << 1
	Checked            States = 1 << 4
	Collapsed          States = 1 << 5
	Defunct            States = 1 << 6
	Editable           States = 1 << 7
	Enabled            States = 1 << 8
	Expandable         States = 1 << 9
	Expanded           States = 1 << 10
	Focusable          States = 1 << 11
	MultiLine          States = 1 << 17
	Focused            States = 1 << 12
	Horizontal         States = 1 << 14
	Modal              States = 1 << 16
	Multiselectable    States = 1 << 18
	Pressed            States = 1 << 20
	Selectable         States = 1 << 22
	Selected           States = 1 << 23
	Sensitive          States = 1 << 24
	Showing            States = 1 << 25
	Vertical           States = 1 << 29
	Visible            States = 1 << 30
	ManagesDescendants States = 1 << 31
	Indeterminate      States = 1 << 32
	Checkable          States = 1 << 41
	HasPopup           States = 1 << 42
	ReadOnly           States = 1 << 43
)

// Has reports whether any of the states is set.
func (s States) Has(states States) bool { return s&states != 0 }

// Interfaces is a set of AT-SPI interfaces.
type Interfaces uint8

// The interfaces that are used.
const (
	HasAction Interfaces = 1 << iota
	HasComponent
	HasEditableText
	HasImage
	HasSelection
	HasTable
	HasText
	HasValue
)

// Has reports whether any of the interfaces is there.
func (i Interfaces) Has(interfaces Interfaces) bool { return i&interfaces != 0 }
