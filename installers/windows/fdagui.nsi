; build.py defines VERSION, WORK, OUTPUT, KILOBYTES and COMPRESSION.

Target amd64-unicode
${COMPRESSION}
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\fdagui"
!define CLASSES "Software\Classes"
!define PYTHONW "$INSTDIR\python\pythonw.exe"
!define WINDOW "-I -m fdagui.launcher"
!define CONFIGURE '"$INSTDIR\python\python.exe" -I "$INSTDIR\python\configure.py"'

Name "fdagui"
BrandingText "fdagui ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\fdagui"
InstallDirRegKey HKCU "${ENTRY}" "InstallLocation"

!define MUI_ICON "fdagui.ico"
!define MUI_UNICON "fdagui.ico"
!define MUI_DIRECTORYPAGE_TEXT_TOP "fdagui will be installed for you alone. It needs no \
administrator and no network. Settings and plugins of an earlier version are kept."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION OpenWindow
!define MUI_UNCONFIRMPAGE_TEXT_TOP "fdagui will be removed. Your data, projects, models, settings \
and plugins stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Fail MESSAGE
  MessageBox MB_OK|MB_ICONSTOP "${MESSAGE}" /SD IDOK
  SetErrorLevel 2
  Abort
!macroend

; A running program's file cannot be opened for writing.
!macro RequireClosed FOLDER PROGRAM
  ${DoWhile} ${FileExists} "${FOLDER}\python\${PROGRAM}"
    ClearErrors
    FileOpen $0 "${FOLDER}\python\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "fdagui is running. Close it first." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Abort
    ${EndIf}
  ${Loop}
!macroend

!macro Associate KIND
  WriteRegStr HKCU "${CLASSES}\.fda${KIND}" "" "fdagui.${KIND}"
  WriteRegStr HKCU "${CLASSES}\fdagui.${KIND}" "" "fdagui ${KIND}"
  WriteRegStr HKCU "${CLASSES}\fdagui.${KIND}\Application" "ApplicationName" "fdagui"
  WriteRegStr HKCU "${CLASSES}\fdagui.${KIND}\DefaultIcon" "" "$INSTDIR\fdagui.ico"
  WriteRegStr HKCU "${CLASSES}\fdagui.${KIND}\shell\open\command" "" '"${PYTHONW}" ${WINDOW} "%1"'
!macroend

!macro Dissociate KIND
  ReadRegStr $0 HKCU "${CLASSES}\.fda${KIND}" ""
  ${If} $0 == "fdagui.${KIND}"
    DeleteRegKey HKCU "${CLASSES}\.fda${KIND}"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\fdagui.${KIND}"
!macroend

; Tells Explorer of the new PATH and file types.
!macro Announce
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function OpenWindow
  SetOutPath "$DOCUMENTS"
  Exec '"${PYTHONW}" ${WINDOW}'
FunctionEnd

Section
  ClearErrors
  CreateDirectory "$INSTDIR"
  GetTempFileName $0 "$INSTDIR"
  ${If} ${Errors}
    !insertmacro Fail "You cannot write to $INSTDIR. Choose a folder of your own."
  ${EndIf}
  Delete $0

  ; An earlier version goes first, so that none of its modules is left among the new ones.
  ReadRegStr $1 HKCU "${ENTRY}" "InstallLocation"
  ${If} $1 != ""
  ${AndIf} ${FileExists} "$1\uninstall.exe"
    !insertmacro RequireClosed $1 python.exe
    !insertmacro RequireClosed $1 pythonw.exe
    DetailPrint "Removing the earlier version"
    ExecWait '"$1\uninstall.exe" /S _?=$1'
    Delete "$1\uninstall.exe"
    RMDir "$1"
  ${EndIf}
  ${If} ${FileExists} "$INSTDIR\python\python.exe"
  ${AndIfNot} ${FileExists} "$INSTDIR\fdagui.ico"
    !insertmacro Fail "$INSTDIR holds another Python. Choose another folder."
  ${EndIf}

  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${ENTRY}" "DisplayName" "fdagui"
  WriteRegStr HKCU "${ENTRY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" "DisplayIcon" "$INSTDIR\fdagui.ico"
  WriteRegStr HKCU "${ENTRY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" "EstimatedSize" ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" "NoModify" 1
  WriteRegDWORD HKCU "${ENTRY}" "NoRepair" 1
  File /r "${WORK}/payload/*"

  DetailPrint "Preparing for the first start"
  nsExec::ExecToLog '${CONFIGURE} install'
  Pop $0
  ${If} $0 != 0
    SetDetailsView show
    !insertmacro Fail "fdagui was copied, but does not run on this PC. The details say why."
  ${EndIf}

  ; If this fails, each is compiled at its first use.
  DetailPrint "Compiling the methods"
  nsExec::Exec '"$INSTDIR\python\python.exe" -I -m fdagui.running.warm_up'
  Pop $0

  SetOutPath "$DOCUMENTS"  ; The folder that the shortcut starts in.
  CreateShortcut "$SMPROGRAMS\fdagui.lnk" "${PYTHONW}" "${WINDOW}" "$INSTDIR\fdagui.ico"
  !insertmacro Associate project
  !insertmacro Associate model
  !insertmacro Announce
SectionEnd

Section Uninstall
  !insertmacro RequireClosed $INSTDIR python.exe
  !insertmacro RequireClosed $INSTDIR pythonw.exe
  nsExec::ExecToLog '${CONFIGURE} uninstall'
  Pop $0
  Delete "$SMPROGRAMS\fdagui.lnk"
  !insertmacro Dissociate project
  !insertmacro Dissociate model
  !include "${WORK}/remove.nsh"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${ENTRY}"
  !insertmacro Announce
SectionEnd
