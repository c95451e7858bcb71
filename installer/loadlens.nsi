; The Windows installer. build.py defines NAME, VERSION, FOLDER, ICON, OUTPUT, the five file names and maybe SIGN.
; Sites are kept outside the install folder, and nothing here touches them.

; A 32-bit installer cannot be tested without 32-bit Wine, but NSIS for Windows comes with no 64-bit stub.
!if /FileExists "${NSISDIR}\Stubs\lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 32 ; MB, enough to notice that the two programs are nearly the same
Name "${NAME}"
OutFile "${OUTPUT}"
BrandingText "${NAME} ${VERSION}"
; .onInit replaces this. Its last part is what Browse adds to the folder that the user picks.
!define NO_FOLDER_GIVEN "none\${NAME}"
InstallDir "${NO_FOLDER_GIVEN}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${NAME}"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileDescription "${NAME} setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""

!ifdef SIGN
  !finalize '${SIGN} "%1"' = 0
  !uninstfinalize '${SIGN} "%1"' = 0
!endif

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"
!define LOGON_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
!define STILL_RUNNING 3
!define NO_RIGHTS 5

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_FINISHPAGE_RUN "$INSTDIR\${WINDOW_PROGRAM}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "${NAME} will be removed from this folder. Your sites will be kept."
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse code message
  MessageBox MB_ICONSTOP "${message}" /SD IDOK
  SetErrorLevel ${code}
  Quit
!macroend

!macro RequireAdministrator
  UserInfo::GetAccountType
  Pop $0
  ${If} $0 != "Admin"
    !insertmacro Refuse ${NO_RIGHTS} "To change ${NAME} for all users, run this as an administrator."
  ${EndIf}
!macroend

; Windows lets nobody write to a running program, whichever user started it.
!macro WaitForProgram program
  ${DoWhile} ${FileExists} "${program}"
    ClearErrors
    FileOpen $0 "${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "${NAME} is running. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${STILL_RUNNING}
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro WaitForClosed where
  !insertmacro WaitForProgram "${where}\${WINDOW_PROGRAM}"
  !insertmacro WaitForProgram "${where}\${CONSOLE_PROGRAM}"
!macroend

; Only what setup put there: the user may have chosen a folder that holds other things.
!macro RemoveProgram where
  RMDir /r "${where}\${LIBRARIES_FOLDER}"
  Delete "${where}\${WINDOW_PROGRAM}"
  Delete "${where}\${CONSOLE_PROGRAM}"
  Delete "${where}\${NOTICES_FILE}"
  Delete "${where}\${UNINSTALLER}"
  Delete "$SMPROGRAMS\${NAME}.lnk"
  DeleteRegValue SHCTX "${LOGON_KEY}" "${NAME}"
!macroend

Section "${NAME}" Program
  SectionIn RO
  CreateDirectory "$INSTDIR"
  ClearErrors
  GetTempFileName $0 "$INSTDIR"
  ${If} ${Errors}
    !insertmacro Refuse ${NO_RIGHTS} "You cannot write to $INSTDIR. Run setup again and choose another folder."
  ${EndIf}
  Delete $0

  ; An upgrade into another folder moves the program, or the old one could never be uninstalled.
  ReadRegStr $1 SHCTX "${UNINSTALL_KEY}" InstallLocation
  !insertmacro WaitForClosed $INSTDIR
  ${If} $1 != ""
  ${AndIf} $1 != $INSTDIR
    !insertmacro WaitForClosed $1
    !insertmacro RemoveProgram $1
    RMDir $1
  ${EndIf}
  !insertmacro RemoveProgram $INSTDIR
  SetOutPath "$INSTDIR"
  File /r "${FOLDER}\*"
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"
  CreateShortcut /NoWorkingDir "$SMPROGRAMS\${NAME}.lnk" "$INSTDIR\${WINDOW_PROGRAM}"

  WriteRegStr SHCTX "${UNINSTALL_KEY}" DisplayName "${NAME}"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\${WINDOW_PROGRAM}"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr SHCTX "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr SHCTX "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" NoRepair 1
  SectionGetSize ${Program} $0
  WriteRegDWORD SHCTX "${UNINSTALL_KEY}" EstimatedSize $0
SectionEnd

Section /o "Start ${NAME} at logon" AtLogon
  WriteRegStr SHCTX "${LOGON_KEY}" "${NAME}" '"$INSTDIR\${WINDOW_PROGRAM}"'
SectionEnd

Function .onInit
  ${GetParameters} $R0
  StrCpy $R1 "$LOCALAPPDATA\Programs\${NAME}"
  ClearErrors
  ${GetOptions} $R0 "/ALLUSERS" $0
  ${IfNot} ${Errors}
    !insertmacro RequireAdministrator
    SetShellVarContext all
    StrCpy $R1 "$PROGRAMFILES64\${NAME}"
  ${EndIf}

  ; An upgrade keeps the folder, unless /D= names another, and keeps the start at logon.
  ${If} $INSTDIR == "${NO_FOLDER_GIVEN}"
    ReadRegStr $INSTDIR SHCTX "${UNINSTALL_KEY}" InstallLocation
  ${EndIf}
  ${If} $INSTDIR == ""
    StrCpy $INSTDIR $R1
  ${EndIf}
  ReadRegStr $1 SHCTX "${LOGON_KEY}" "${NAME}"
  ClearErrors
  ${GetOptions} $R0 "/LOGON" $0
  ${IfNot} ${Errors}
  ${OrIf} $1 != ""
    !insertmacro SelectSection ${AtLogon}
  ${EndIf}
FunctionEnd

Function un.onInit
  ReadRegStr $0 HKLM "${UNINSTALL_KEY}" InstallLocation
  ${If} $0 == $INSTDIR
    !insertmacro RequireAdministrator
    SetShellVarContext all
  ${EndIf}
FunctionEnd

Section Uninstall
  !insertmacro WaitForClosed $INSTDIR
  !insertmacro RemoveProgram $INSTDIR
  RMDir "$INSTDIR"
  DeleteRegKey SHCTX "${UNINSTALL_KEY}"
SectionEnd
